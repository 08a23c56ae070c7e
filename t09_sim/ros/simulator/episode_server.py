"""Serves one episode after another: goals go to the runner, and what happens goes on the topics."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rclpy.node import Node
from t09_msgs import msg

from t09_sim.client.interface import latched
from t09_sim.common.faults import with_cause
from t09_sim.common.lifetime import StopRequest
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.motor_inputs import MotorInputs
from t09_sim.env.options import SimulatorOptions
from t09_sim.env.simulation import Simulation
from t09_sim.recording.benchmark_result import RunningTotals
from t09_sim.recording.results import add_pace, write_result
from t09_sim.robot.limits import MOTOR_RATE
from t09_sim.robot.reports import CommandRecord
from t09_sim.ros.flow_control import FlowControl, ReaderLostError
from t09_sim.ros.simulator.camera_feed import CameraFeed
from t09_sim.ros.simulator.cmd_vel import VelocityListener
from t09_sim.ros.simulator.command_servers import Goal
from t09_sim.ros.simulator.episode_topics import EpisodeTopics
from t09_sim.ros.simulator.wall_pace import WallPace
from t09_sim.ros.truth_messages import verdict_from_message
from t09_sim.scene.state import EndReason, SceneState
from t09_sim.tasks.judging import Outcome, Verdict
from t09_sim.viewers.summary import draw_summary

if TYPE_CHECKING:
    from t09_sim.unitree.server import UnitreeServer

_TURN = 0.0005  # s for which another thread may hold Python's lock while a tick is due
_TICK_BACKLOG = 0.04  # s; a controller cannot follow ticks that race to catch up
_MOMENT_PERIOD = 10  # ticks: 50 Hz
_VERDICT_WAIT, _VERDICT_POLL = 2.0, 0.005  # s, after the judge has said that it is done


class EpisodeServer:
    """The ROS adapter over `Episode`. Its methods belong to the simulator's thread."""

    def __init__(
        self,
        simulation: Simulation,
        options: SimulatorOptions,
        public: Sequence[Node],
        truth: Node,
        stop: StopRequest,
    ) -> None:
        self.simulation, self._options, self._stop = simulation, options, stop
        self.topics = EpisodeTopics(public, truth, simulation, options)
        self._readers = [name.strip() for name in options.readers.split(",") if name.strip()]
        self._score: msg.Score | None = None
        truth.create_subscription(msg.Score, "truth/score", self._keep_score, latched())
        self._out = Path(options.out) if options.out else None
        self._episodes, self._is_open, self._pause_shown_ns = 0, False, 0
        self.is_realtime, self.is_executing = options.mode == "realtime", False
        self._feed = CameraFeed(self.topics, simulation, options)
        is_large = options.record_images == "raw" or simulation.config.robot.cameras.depth
        period = self._feed.shortest_period if options.record and is_large else 0
        self._flow = FlowControl(truth, self._readers, stop, period)
        self._unitree = self._open_unitree() if options.unitree else None
        self._cmd_vel = VelocityListener(public[0], options)
        #: Set from any thread, in real-time mode.
        self.paused = False
        #: Set from any thread: the running command stops, because the episode is about to end.
        self.ending_soon = ""

    def _open_unitree(self) -> "UnitreeServer":
        from t09_sim.unitree.server import UnitreeServer  # it is an extra

        options, logger = self._options, self.topics.logger
        server = UnitreeServer(options.unitree_domain_id, options.unitree_interface, logger.warning)
        if self.topics.lidar:
            self.topics.lidar.copy_to(server.lidar["points"].write, server.lidar["imu"].write)
        sys.setswitchinterval(_TURN)
        logger.info(f"Unitree's topics are in {server.place}")
        return server

    @property
    def episode(self) -> Episode:
        return self.topics.episode

    def start(self, seed: int, layout: int) -> str:
        """End the present episode, if there is one, and return the id of the next."""
        if self._is_open:
            self.end(EndReason.RESET)
            self.close_if_over()
        self._episodes += 1
        options = self._options
        given = options.describe_agent() | {"has_budget": options.has_budget}
        setup = make_setup(
            self.simulation, seed, layout, episode_index=self._episodes, mode=options.mode, **given
        )
        episode = Episode(self.simulation, setup, [self._publish_step], self._out, self._feed.show)
        self.topics.announce(episode)
        self._feed.begin(episode)
        self._is_open, self.ending_soon = True, ""
        self._pace = WallPace(1.0 if self.is_realtime else options.max_speed)
        if self._unitree and episode.motors:
            self._pace = WallPace(1.0, _TICK_BACKLOG)
            self._unitree.begin(episode.motors)
            episode.motors.exchange = partial(self._pass_tick, self._unitree, episode.motors)
        self._flow.wait_for_setup(setup.episode_id)
        self.topics.publish_map()
        episode.begin()
        self._publish_rest(with_info=True)
        self._pace.pause()
        engine = f"{setup.backend}, {setup.policy}, {setup.mode}"
        self.topics.logger.info(f"Ready ({engine}): {setup.instruction}")
        return setup.episode_id

    def run(self, goal: Goal) -> CommandRecord:
        episode, was_over, self.is_executing = self.episode, self.episode.is_over, True
        for steps, progress in episode.run(goal.request):
            goal.report(steps, progress)
            while self.paused and not (self._stop or self.ending_soon or goal.is_canceled):
                self.idle()
                time.sleep(0.05)
            if self._stop:
                raise KeyboardInterrupt
            if self.ending_soon:
                episode.announce_end(self.ending_soon)
            elif goal.is_canceled:
                episode.cancel()
        self.is_executing = False
        if not was_over:
            self._publish_rest(with_info=episode.is_over)
        return episode.record

    @property
    def runs_freely(self) -> bool:
        is_held = self.paused or self.is_executing or self.episode.end_reason
        return (self.is_realtime or self.episode.inputs.has_orders) and not is_held

    def idle(self) -> None:
        """Between commands. In real time, or for a controller's goal, one action step passes."""
        if self.runs_freely:
            self._let_step_pass()
        elif self.paused and self._pause_shown_ns != self.topics.time_ns:
            self._pace.pause()
            # The last images are from an earlier step, whose TF is not repeated for newcomers.
            self._pause_shown_ns = self.topics.time_ns
            self._feed.show()
            self.topics.publish_state()
        self.simulation.backend.refresh_window()
        self.topics.serve_newcomers(is_still=not self.runs_freely)

    def show_moment(self) -> None:
        """In lockstep, once a controller's goal has ended, as after a command."""
        if not self.is_realtime and not self.episode.is_over:
            self._feed.show()
            self._publish_rest(with_info=False)

    def _pass_tick(self, unitree: "UnitreeServer", motors: MotorInputs) -> None:
        self._pace.wait(1 / MOTOR_RATE)
        unitree.exchange(self.simulation.last_tick)
        if motors.tick % _MOMENT_PERIOD == _MOMENT_PERIOD // 2:  # far from a step's own work
            self.topics.publish_next_moment()

    def _let_step_pass(self) -> None:
        episode = self.episode
        if self.is_realtime and episode.spent.steps_left <= 0:
            self.end(EndReason.BUDGET)
            return
        if episode.drive(self._cmd_vel.velocity):
            self.active_at = time.monotonic()
        if episode.is_over:
            self._publish_rest(with_info=True)

    def end(self, reason: str, error: str = "") -> bool:
        """As `Episode.end`. False if it was over already."""
        was_running = not self.episode.is_over
        if was_running:
            self.episode.end(reason, error)
            self._publish_rest(with_info=True)
        return was_running

    def close_if_over(self) -> None:
        """Wait for the readers, and finish the episode's files."""
        if self._is_open and self.episode.is_over:
            self._close()

    def fail(self, reason: str, error: str) -> None:
        """Get the cause to the judge and into the files, as far as they still work."""
        if self._is_open:
            with suppress(OSError, ReaderLostError, KeyboardInterrupt):
                self.end(reason, error)
            with suppress(OSError, ReaderLostError, KeyboardInterrupt):
                self._close()

    def _close(self) -> None:
        self._is_open, episode = False, self.episode
        try:
            self._flow.wait_until_done(episode.setup.episode_id)
        finally:
            verdict = self._await_verdict() if "judge" in self._readers else None
            if self._out and verdict and verdict.outcome == Outcome.ERROR:
                write_result(
                    self._out, episode.setup, verdict, episode.scene_state, control=episode.control
                )
                RunningTotals(self._out).add(episode.setup.episode_index)
            if episode.log and self.is_realtime and self._pace.factor:
                add_pace(episode.log.folder, self._pace.factor)
            if self._unitree and (counts := self._unitree.complaints.collect()):
                told = "; ".join(f"{cause} ({count})" for cause, count in counts.items())
                self.topics.logger.warning(f"In this episode: {told}")
            self._feed.wait()
            episode.close(verdict)
            draw_summary(episode, verdict)

    def _await_verdict(self) -> Verdict:
        episode_id = self.episode.setup.episode_id
        # Counted and not timed, so that a stall of this process does not use up the wait.
        for _ in range(round(_VERDICT_WAIT / _VERDICT_POLL)):
            score = self._score
            if score and score.episode_id == episode_id and score.final:
                return verdict_from_message(score)
            time.sleep(_VERDICT_POLL)
        cause = self.episode.scene_state.error
        cause = cause or with_cause("the judge stopped before it gave a verdict")
        return Verdict(self.episode.step).as_error(cause)

    def _publish_rest(self, *, with_info: bool) -> None:
        """What follows the images: the robot's state, and the episode's start or end."""
        if not self.episode.scene_state.error:
            self.topics.publish_state()
        if with_info:
            self._feed.wait()
            self.topics.publish_info()
        self.active_at = time.monotonic()

    def _publish_step(self, state: SceneState) -> None:
        self.latest = state, self.simulation.robot.body
        if not state.error:
            if not self._unitree:
                self.topics.follow_motion(self._pace.wait)
            elif state.end:
                self.topics.follow_motion(lambda _seconds: None)
            else:
                self.topics.put_off_motion()
            if self._feed.show_if_due():
                self.topics.publish_state()
            self._flow.keep_pace(self.episode.setup.episode_id, state.step)
        self.topics.publish_scene(state)  # last, so that a step that failed was never sent

    def _keep_score(self, score: msg.Score) -> None:
        self._score = score
