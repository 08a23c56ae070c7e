"""The client's way to a simulator node."""

import os
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from rclpy.action import ActionClient
from std_srvs.srv import Trigger
from t09_msgs import msg
from unique_identifier_msgs.msg import UUID

from t09_sim.client import messages
from t09_sim.client.connection import Connection
from t09_sim.client.interface import ACTIONS, latched
from t09_sim.client.observation import EpisodeInfo, Observation
from t09_sim.client.policy_images import POLICY_IMAGES_VARIABLE, PolicyImageListener
from t09_sim.client.transport import ProgressListener
from t09_sim.client.truth import Truth, TruthListener
from t09_sim.common.errors import T09Error, describe_error
from t09_sim.common.faults import report_fault, withdraw_faults
from t09_sim.common.geometry import Images
from t09_sim.robot.joints import SIDES
from t09_sim.robot.limits import NEWER_COMMANDS
from t09_sim.robot.policy_inputs import fit_image
from t09_sim.robot.reports import DEPTH_NOTICE, Feedback, RobotState

if TYPE_CHECKING:
    from t09_sim.client.cameras import CameraListener

_LOST_AFTER = 2.0  # s without a server
_KEPT_BODIES = 4
_IMAGE_POLL = 0.01
_INTERRUPT_POLL = 0.25  # s that Ctrl-C may take to be noticed


class SimulatorUnavailableError(T09Error):
    """The simulator did not appear, or went away."""


@contextmanager
def _failing_as_ours(what: str) -> Iterator[None]:
    """Before its first command, an agent is not scored for a failure in this block."""
    try:
        yield
    except Exception as error:
        report_fault(f"the client could not {what}: {describe_error(error)}")
        raise


def _make_goal(action: str, fields: dict[str, Any]) -> Any:
    goal = ACTIONS[action].Goal()
    for name, value in fields.items():
        if name == "setpoints":
            goal.setpoints = [msg.Setpoint(values=row) for row in value]
        elif name in SIDES:
            setattr(goal, name, messages.palm_target_to_message(value))
        elif isinstance(value, list):
            messages.set_xyz(getattr(goal, name), value)
        else:
            setattr(goal, name, value)
    return goal


class RosTransport:
    """Waits up to `timeout` s for the simulator."""

    def __init__(self, namespace: str | None, domain_id: int | None, timeout: float) -> None:
        self._open_truth = partial(TruthListener, namespace, domain_id)
        self._truth: TruthListener | None = None
        with _failing_as_ours("start"):
            self._connect(namespace, domain_id, timeout)
        withdraw_faults()

    def _connect(self, namespace: str | None, domain_id: int | None, timeout: float) -> None:
        self._connection = Connection("t09_client", namespace, domain_id)
        node = self._connection.node
        self._episode: msg.Episode = None
        self._states: dict[str, msg.RobotState] = {}
        self._logged: dict[bytes, msg.CommandResult | None] = {}
        self._cameras: CameraListener | None = None
        self._small: PolicyImageListener | None = None
        node.create_subscription(msg.Episode, "episode", self._keep_episode, latched())
        node.create_subscription(msg.RobotState, "robot_state", self._keep_state, latched())
        self._bodies: deque[msg.RobotBody] = deque(maxlen=_KEPT_BODIES)
        node.create_subscription(msg.RobotBody, "robot_body", self._keep_body, latched())
        node.create_subscription(msg.CommandRecord, "command_log", self._keep_record, latched(20))
        # The others are made when first used: each one adds to the time that discovery takes.
        usual = (name for name in ACTIONS if name not in NEWER_COMMANDS)
        self._actions = {name: ActionClient(node, ACTIONS[name], name) for name in usual}
        self._finish = node.create_client(Trigger, "finish")
        try:
            if not self._connection.wait(self._is_ready, timeout):
                raise SimulatorUnavailableError(
                    f"no simulator under {self._connection.address} after {timeout:g} s. "
                    "Start one with `t09 launch sim`."
                )
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        while self._actions:
            self._actions.popitem()[1].destroy()
        if self._truth:
            self._truth.close()
        self._connection.close()

    def read_episode(self) -> EpisodeInfo:
        self._catch_up()
        return messages.episode_from_message(self._episode)

    def read_state(self) -> RobotState:
        self._catch_up()
        return self._complete(self._state)

    def observe(self, timeout: float) -> Observation:
        self._require_open()
        with _failing_as_ours("observe"):
            return self._observe(timeout)

    def read_policy_images(self, size: int, timeout: float) -> Images:
        self._require_open()
        self._catch_up()
        if os.environ.get(POLICY_IMAGES_VARIABLE) != str(size) or not self._has_scene:
            views = self.observe(timeout).cameras
            return {name: fit_image(view.image, size) for name, view in views.items()}
        if self._small is None:
            self._small = PolicyImageListener(self._connection.node, self._episode.cameras)
        small, stamp = self._small, messages.nanoseconds(self._state.header.stamp)
        with _failing_as_ours("observe"):
            if not self._connection.wait(lambda: small.has(stamp), timeout):
                raise SimulatorUnavailableError(f"no images came within {timeout:g} s")
        return small.images

    @property
    def _has_scene(self) -> bool:
        """Physics that has failed leaves none to draw: the last images are all there is."""
        return "physics" not in (self._state.last_feedback.reason, self._episode.end_reason)

    def read_truth(self) -> Truth:
        self._require_open()
        self._truth = self._truth or self._open_truth()
        episode_id = self.read_episode().episode_id
        self._truth.require_privilege(episode_id)
        return self._truth.read(episode_id, self.read_state().budget.steps_used)

    def _observe(self, timeout: float) -> Observation:
        self._catch_up()
        if self._cameras is None:
            from t09_sim.client.cameras import CameraListener  # tf2 is slow to import

            names, has_depth = self._episode.cameras, DEPTH_NOTICE in self._episode.manual
            self._cameras = CameraListener(self._connection.node, names, has_depth)
        cameras, state = self._cameras, self._state
        views = None

        def has_views() -> bool:
            nonlocal views
            views = cameras.views(messages.nanoseconds(state.header.stamp) * self._has_scene)
            return views is not None

        self._connection.wait(has_views, timeout if self._has_scene else _LOST_AFTER, _IMAGE_POLL)
        if views is None and not self._has_scene:
            raise T09Error("the physics failed before any image was asked for")
        if views is None:
            raise SimulatorUnavailableError(f"no images with TF came within {timeout:g} s")
        return Observation(self._complete(state), views)

    def finish(self) -> None:
        self._require_open()
        episode_id = self.read_episode().episode_id
        self._finish.call_async(Trigger.Request())
        self._wait(lambda: self._episode.ended or self._episode.episode_id != episode_id)

    def run(
        self, action: str, fields: dict[str, Any], on_progress: ProgressListener | None
    ) -> Feedback:
        self._require_open()
        if action not in self._actions:
            self._actions[action] = ActionClient(self._connection.node, ACTIONS[action], action)
        self._wait(self._actions[action].server_is_ready)  # also after a simulator's restart
        goal_id, cancel_wanted = uuid.uuid4().bytes, False

        def hear_progress(update: Any) -> None:
            nonlocal cancel_wanted
            if on_progress and on_progress(update.feedback.steps, update.feedback.progress):
                cancel_wanted = True

        # The result is taken from `command_log`: an action's own responses can be lost while
        # discovery is under way, and a goal must never be sent twice.
        self._logged = {goal_id: None}
        accepted = self._actions[action].send_goal_async(
            _make_goal(action, fields),
            feedback_callback=hear_progress if on_progress else None,
            goal_uuid=UUID(uuid=np.frombuffer(goal_id, np.uint8)),
        )
        try:
            self._wait(lambda: self._logged[goal_id] or (cancel_wanted and accepted.done()))
            if not self._logged[goal_id]:
                accepted.result().cancel_goal_async()
                self._wait(lambda: self._logged[goal_id])
        except KeyboardInterrupt:
            if accepted.done():
                self._connection.wait(accepted.result().cancel_goal_async().done, 1.0)
            raise
        result: msg.CommandResult = self._logged[goal_id]
        self._keep_state(result.state)
        return messages.feedback_from_message(result)

    def _complete(self, state: msg.RobotState) -> RobotState:
        """With the body of its stamp, or in real time the nearest one after that."""
        stamp = messages.nanoseconds(state.header.stamp)

        def find_body() -> msg.RobotBody | None:
            bodies = {messages.nanoseconds(body.header.stamp): body for body in self._bodies}
            if stamp in bodies or self._episode.mode == "lockstep":
                return bodies.get(stamp)
            return bodies.get(min((each for each in bodies if each >= stamp), default=-1))

        self._wait(find_body)
        return messages.state_from_message(state, find_body())

    def _wait(self, condition: Callable[[], object]) -> None:
        while not self._connection.wait(condition, _LOST_AFTER, _INTERRUPT_POLL):
            if not self._finish.service_is_ready():
                raise SimulatorUnavailableError("the simulator has gone away")

    def _require_open(self) -> None:
        if not self._connection.is_open:
            raise T09Error("this Robot has been closed; make a new one")

    def _catch_up(self) -> None:
        self._connection.drain()
        self._wait(lambda: self._state)

    def _is_ready(self) -> bool:
        return bool(
            self._episode
            and self._state
            and self._finish.service_is_ready()
            and all(action.server_is_ready() for action in self._actions.values())
        )

    @property
    def _state(self) -> msg.RobotState:
        return self._states.get(self._episode.episode_id)

    def _keep_episode(self, message: msg.Episode) -> None:
        before, self._episode = self._episode, message
        if before and before.episode_id != message.episode_id:
            self._states.pop(before.episode_id, None)
            started_anew = messages.nanoseconds(message.header.stamp) <= messages.nanoseconds(
                before.header.stamp
            )
            if started_anew and self._cameras:  # another simulator, with a clock of its own
                self._cameras.close()
                self._cameras = None

    def _keep_state(self, message: msg.RobotState) -> None:
        def age(state: msg.RobotState) -> tuple[int, int]:
            return messages.nanoseconds(state.header.stamp), state.budget.commands_used

        # The topic and the results both bring states, in no fixed order.
        known = self._states.setdefault(message.episode_id, message)
        if age(message) >= age(known):
            self._states[message.episode_id] = message

    def _keep_body(self, message: msg.RobotBody) -> None:
        self._bodies.append(message)

    def _keep_record(self, record: msg.CommandRecord) -> None:
        goal_id = bytes(record.goal_id.uuid)
        if goal_id in self._logged:
            self._logged[goal_id] = record.result
