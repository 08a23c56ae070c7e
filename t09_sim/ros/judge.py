"""The judge node. It knows the set-up and the stream of scene states, and nothing else."""

from pathlib import Path

from rclpy.node import Node
from t09_msgs import msg

from t09_sim.client.interface import ODOM_FRAME, WORLD_FRAME, latched
from t09_sim.client.messages import nanoseconds
from t09_sim.client.truth import read_scene_state
from t09_sim.common.errors import describe_error
from t09_sim.common.faults import has_fault, report_fault, with_cause
from t09_sim.common.lifetime import StopRequest
from t09_sim.env.option_base import Options, Text
from t09_sim.recording.benchmark_result import RunningTotals
from t09_sim.recording.results import LoggedJudge, result_to_json
from t09_sim.recording.wording import describe_result
from t09_sim.ros.flow_control import ProgressReporter
from t09_sim.ros.markers import SceneMarkers
from t09_sim.ros.node_context import NodeContext, run_node
from t09_sim.ros.state_sequence import ONE_OBJECT, STREAMS, StateSequence, Step, stream_for
from t09_sim.ros.truth_messages import (
    score_to_message,
    setup_from_message,
)
from t09_sim.tasks.judging import Outcome
from t09_sim.tasks.loading import task_of

_LAST_WORDS_WAIT = 2.0  # s: a simulator that was stopped with us may still say why
_LOST_AFTER = 3  # seconds without a publisher


class JudgeOptions(Options):
    """The judge node's parameters."""

    out: Text = ""
    task: Text = ""


class JudgeNode:
    """Judges each episode that appears on the graph, and publishes score and markers."""

    def __init__(self, node: Node, out: Path | None, task: str = "") -> None:
        self._node, self._task = node, task
        self._totals = RunningTotals(out) if out else None
        self._judge: LoggedJudge | None = None
        self._time_ns = self._silent_seconds = 0
        self._score = node.create_publisher(msg.Score, "truth/score", latched())
        self._markers = SceneMarkers(node)
        self._progress = ProgressReporter(node, "judge")
        node.create_subscription(msg.EpisodeSetup, "truth/episode", self._on_setup, latched())
        self._control = msg.ControlUsed()
        node.create_subscription(msg.ControlUsed, "truth/control", self._keep_control, latched())
        self._sequences = {each: StateSequence(node, each, self._on_state) for each in STREAMS}
        self._states = self._sequences[ONE_OBJECT]
        node.create_timer(1.0, self._watch_publisher)
        node.create_timer(0.5, self._markers.flush)

    @property
    def is_judging(self) -> bool:
        return self._judge is not None and not self._judge.verdict.final

    def abort(self, cause: str, end_reason: str = "") -> None:
        self._states.stop_waiting()  # a missing step is the earlier cause
        if self._judge and self._judge.abort(cause, end_reason):
            self._announce(self._judge)

    def close(self) -> None:
        if self._totals:
            self._totals.close()

    def _on_setup(self, message: msg.EpisodeSetup) -> None:
        if self._judge and self._judge.setup.episode_id == message.episode_id:
            return
        self.abort("another episode began before this one's stream ended")
        setup = setup_from_message(message)
        self._judge = LoggedJudge(task_of(setup, self._task), setup, self._totals)
        self._time_ns = nanoseconds(message.header.stamp)
        # Under drift, nothing need link the world to the robot; in `odom`, the drift shows.
        drifts = setup.config.robot.odometry.drifts
        self._markers.begin(setup.scene, ODOM_FRAME if drifts else WORLD_FRAME)
        self._progress.report(message.episode_id, -1)
        self._states.begin("")
        self._states = self._sequences[stream_for(setup)]
        self._states.begin(message.episode_id)

    def _keep_control(self, message: msg.ControlUsed) -> None:
        self._control = message

    def _on_state(self, whole: Step) -> None:
        judge, message = self._judge, whole.state
        assert judge is not None
        self._time_ns = nanoseconds(message.header.stamp)
        state = read_scene_state(whole, judge.setup.scene)
        if self._control.episode_id == message.episode_id:
            judge.control = list(self._control.ways)
        changed = judge.observe(state)
        self._markers.update(state, judge.verdict, force=changed)
        if changed:
            self._announce(judge)
        elif not judge.verdict.final:
            self._progress.report(message.episode_id, message.step)

    def _announce(self, judge: LoggedJudge) -> None:
        verdict, episode_id = judge.verdict, judge.setup.episode_id
        self._score.publish(score_to_message(verdict, episode_id, self._time_ns))
        if verdict.outcome == Outcome.ERROR:
            report_fault(verdict.detail)
        self._progress.report(episode_id, verdict.step, done=verdict.final)
        if verdict.final:
            self._node.get_logger().info(
                describe_result(result_to_json(judge.setup, verdict, None, judge.control))
            )

    def _watch_publisher(self) -> None:
        self._silent_seconds = 0 if self._states.has_publisher else self._silent_seconds + 1
        if self._silent_seconds >= _LOST_AFTER:
            self.abort(f"the publisher of {self._states.topic} went away before the episode ended")


def main(stop: StopRequest) -> None:
    ros = NodeContext("judge")
    options = ros.read_options(JudgeOptions)
    judge = JudgeNode(ros.node, Path(options.out) if options.out else None, options.task)
    try:
        ros.spin_until(lambda: stop)
        ros.spin_until(lambda: not judge.is_judging, _LAST_WORDS_WAIT)
        stopped = "the simulator or the judge was stopped before the episode ended"
        judge.abort(with_cause(stopped), "" if has_fault() else "interrupted")
        judge.close()
    except Exception as error:
        judge.abort(f"the judge failed: {describe_error(error)}")
        raise
    finally:
        ros.close()


if __name__ == "__main__":
    run_node(main)
