"""The simulator's life: one episode after another, published and written down."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rclpy.node import Node
from t09_msgs import msg

from t09_sim.client.interface import latched
from t09_sim.common.faults import with_cause
from t09_sim.common.lifetime import StopRequest
from t09_sim.episode.episode import Episode, make_setup
from t09_sim.episode.simulation import Simulation
from t09_sim.evidence.episode_log import EpisodeLog
from t09_sim.evidence.folder import episode_folder
from t09_sim.evidence.results import write_result
from t09_sim.nodes.broadcast import Broadcast
from t09_sim.nodes.camera_feed import CameraFeed
from t09_sim.nodes.command_servers import Goal
from t09_sim.nodes.options import SimulatorOptions
from t09_sim.nodes.pacing import Pacing
from t09_sim.nodes.readers import ReaderGate, ReaderLostError
from t09_sim.nodes.supervised_run import AGENT_UNAVAILABLE
from t09_sim.nodes.teleoperation import listen_to_cmd_vel
from t09_sim.nodes.truth_messages import verdict_from_message
from t09_sim.robot.commands import means_done
from t09_sim.robot.reports import CommandRecord, Feedback
from t09_sim.task.judge import Verdict
from t09_sim.task.truth import SceneState

_VERDICT_WAIT = 2.0  # s after the judge has said that it is done


class Session:
    """Its methods belong to the simulator's thread, except where they say otherwise."""

    def __init__(
        self,
        simulation: Simulation,
        options: SimulatorOptions,
        public: Sequence[Node],
        truth: Node,
        stop: StopRequest,
    ) -> None:
        self.simulation, self._options, self._stop = simulation, options, stop
        self.broadcast = Broadcast(public, truth, simulation, options)
        self._logger = truth.get_logger()
        self._readers = [name.strip() for name in options.readers.split(",") if name.strip()]
        self._gate = ReaderGate(truth, self._readers, stop)
        self._score: msg.Score | None = None
        truth.create_subscription(msg.Score, "truth/score", self._keep_score, latched())
        self._out = Path(options.out) if options.out else None
        self._log: EpisodeLog | None = None
        self._episodes = 0
        self._is_open = False
        self.is_realtime, self.is_executing = options.mode == "realtime", False
        self._pacing = Pacing((self.is_realtime or options.max_speed) / simulation.robot.step_time)
        self._feed = CameraFeed(self.broadcast, simulation, options)
        self._teleoperation = listen_to_cmd_vel(public[0], options)
        #: Set from any thread, in real-time mode.
        self.paused = False
        self._pause_shown_ns = 0
        #: Set from any thread: the running command stops, because the episode is about to end.
        self.ending_soon = ""

    @property
    def episode(self) -> Episode:
        return self.broadcast.episode

    def start(self, seed: int, layout: int) -> None:
        options = self._options
        self._episodes += 1
        setup = make_setup(
            self.simulation,
            seed,
            layout,
            index=self._episodes,
            agent=options.label or "external",
            privileged=options.privileged,
            mode=options.mode,
        )
        episode = Episode(self.simulation, setup, [self._after_step])
        if self._out:
            self._log = EpisodeLog(episode_folder(self._out, setup), setup, self.simulation)
        self.broadcast.announce(episode)
        self._is_open, self._has_had_goal, self.ending_soon = True, False, ""
        self._gate.wait_for_setup(setup.episode_id)
        episode.begin()
        self._show(keyframe=0)
        self._feed.wait()
        self.broadcast.publish_info()
        self.active_at = time.monotonic()
        self._logger.info(
            f"Ready ({setup.backend}, {setup.policy}, {setup.mode}): {setup.instruction}"
        )

    def reset(self, seed: int, layout: int) -> str:
        """Returns the new episode's id."""
        self.end("reset")
        self.close_episode()
        self.start(seed, layout)
        return self.episode.setup.episode_id

    def run(self, goal: Goal) -> CommandRecord:
        episode, self._has_had_goal = self.episode, True
        if means_done(goal.command_json) and not episode.end_reason:
            self.end("done")
            return self.uncounted(goal, Feedback("ok", "done", "the episode is over"))

        def why_stop(_steps: int) -> str:
            while self.paused and not (self._stop or self.ending_soon or goal.is_canceled):
                self._show_pause()
                self.broadcast.serve_newcomers()
                self.simulation.backend.refresh_window()
                time.sleep(0.05)
            if self._stop:
                raise KeyboardInterrupt
            return self.ending_soon or ("canceled" if goal.is_canceled else "")

        self._take_over()
        self.is_executing = True
        record = episode.execute(goal.command_json, why_stop, goal.report)
        self.is_executing = False
        if not episode.end_reason:
            if self._log:
                self._log.add_command(record)
            self._show(keyframe=record.index or None)
            self.active_at = time.monotonic()
        if episode.is_broken:
            self.end("physics")
        return record

    @property
    def runs_freely(self) -> bool:
        return self.is_realtime and not self.paused and not self.episode.end_reason

    def idle(self) -> None:
        """Let one action step pass without a command, if this is real-time mode."""
        self.simulation.backend.refresh_window()
        if self._teleoperation and self.runs_freely:
            if self._teleoperation.step(self.episode):
                self.active_at = time.monotonic()
            if self.episode.is_broken:
                self.end("physics")
        elif self.paused:
            self._show_pause()

    def _show_pause(self) -> None:
        """The last images are from an earlier step, whose TF is not repeated for newcomers."""
        if self._pause_shown_ns != self.broadcast.time_ns:
            self._pause_shown_ns = self.broadcast.time_ns
            self._show()

    def _take_over(self) -> None:
        if self._teleoperation:
            self._teleoperation.let_go()

    def uncounted(self, goal: Goal, feedback: Feedback) -> CommandRecord:
        """Safe on any thread."""
        return CommandRecord(0, goal.command_json, self.episode.step, None, feedback)

    def end(self, reason: str, error: str = "") -> bool:
        """End the episode, with no score if there is an `error`. False if it was over already."""
        episode = self.episode
        if episode.is_closed:
            return False
        self._take_over()
        if reason == AGENT_UNAVAILABLE and (self._has_had_goal or episode.steps_used):
            reason, error = "agent_crashed", ""  # it did run, so its episode counts
        if error:
            episode.abort(reason, error)
        else:
            episode.finish(reason)
            self._show()
            self._feed.wait()
        self.broadcast.publish_info()
        return True

    def close_episode(self) -> None:
        """Wait for the readers, and finish the episode's files."""
        if self._is_open and self.episode.is_closed:
            self._close()

    def _close(self) -> None:
        self._is_open, setup, state = False, self.episode.setup, self.episode.scene_state
        try:
            self._gate.wait_until_done(setup.episode_id)
        finally:
            verdict = self._await_verdict(setup.episode_id) if "judge" in self._readers else None
            if self._out and verdict and verdict.outcome == "error":
                write_result(self._out, setup, verdict, state)
            if self._log:
                self._feed.wait()
                self._log.close(verdict)

    def fail(self, reason: str, error: str) -> None:
        """Get the cause to the judge and into the files, as far as they still work."""
        if self._is_open:
            with suppress(OSError, ReaderLostError):
                self.end(reason, error)
            with suppress(OSError, ReaderLostError):
                self._close()

    def _await_verdict(self, episode_id: str) -> Verdict:
        deadline = time.monotonic() + _VERDICT_WAIT
        while time.monotonic() < deadline:
            if (score := self._score) and score.episode_id == episode_id and score.final:
                return verdict_from_message(score)
            time.sleep(0.005)
        return Verdict(self.episode.step).as_error(
            with_cause("the judge stopped before it gave a verdict")
        )

    def _show(self, keyframe: int | None = None) -> None:
        """Publish the present state, with its images."""
        if not self.episode.is_broken:
            self._feed.show(self._log, keyframe)
        self.broadcast.publish_state()

    def _after_step(self, state: SceneState) -> None:
        broadcast = self.broadcast
        self.latest = state, self.simulation.robot.body
        if state.error:  # the judge must hear of it even if the disk is what failed
            broadcast.publish_scene(state)
        if self._log:
            self._log.add_state(state)
        if state.error:
            return
        broadcast.follow_motion()
        if self._feed.show_if_due():
            broadcast.publish_state()
        self._gate.keep_pace(self.episode.setup.episode_id, state.step)
        broadcast.publish_scene(state)  # last, so that a step that failed was never sent
        self._pacing.wait()

    def _keep_score(self, score: msg.Score) -> None:
        self._score = score
