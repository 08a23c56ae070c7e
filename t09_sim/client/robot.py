"""The simulated robot, with the action plumbing hidden."""

import json
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from rclpy.action import ActionClient
from std_srvs.srv import Trigger
from t09_msgs import msg
from unique_identifier_msgs.msg import UUID

from t09_sim.client import messages
from t09_sim.client.connection import Connection
from t09_sim.client.interface import ACTIONS, latched
from t09_sim.client.observation import EpisodeInfo, Observation
from t09_sim.client.truth import Truth, TruthListener
from t09_sim.common.errors import InputError, T09Error, describe_error
from t09_sim.common.faults import report_fault, withdraw_faults
from t09_sim.robot.reports import DEPTH_NOTICE, ZERO, Feedback, RobotState
from t09_sim.robot.requests import RejectedError, read_setpoints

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


class Robot:
    """The simulated robot, for one thread. Each command blocks until it has ended, and says how.

    `namespace` defaults to $T09_NAMESPACE or "t09", and `domain_id` to $ROS_DOMAIN_ID.
    `timeout` is how many seconds to wait for the simulator, and for images.
    """

    def __init__(
        self, namespace: str | None = None, *, domain_id: int | None = None, timeout: float = 60.0
    ) -> None:
        #: If set, it is called with the steps so far and the progress (0 to 1) of a running
        #: command, and cancels that command by returning True.
        self.on_progress: Callable[[int, float], bool | None] | None = None
        self.timeout = timeout
        self._open_truth = partial(TruthListener, namespace, domain_id)
        self._truth: TruthListener | None = None
        with _failing_as_ours("start"):
            self._connect(namespace, domain_id)
        withdraw_faults()

    def _connect(self, namespace: str | None, domain_id: int | None) -> None:
        self._connection = Connection("t09_client", namespace, domain_id)
        timeout, node = self.timeout, self._connection.node
        self._episode: msg.Episode = None
        self._states: dict[str, msg.RobotState] = {}
        self._logged: dict[bytes, msg.CommandResult | None] = {}
        self._cameras: CameraListener | None = None
        node.create_subscription(msg.Episode, "episode", self._keep_episode, latched())
        node.create_subscription(msg.RobotState, "robot_state", self._keep_state, latched())
        self._bodies: deque[msg.RobotBody] = deque(maxlen=_KEPT_BODIES)
        node.create_subscription(msg.RobotBody, "robot_body", self._keep_body, latched())
        node.create_subscription(msg.CommandRecord, "command_log", self._keep_record, latched(20))
        self._actions = {name: ActionClient(node, kind, name) for name, kind in ACTIONS.items()}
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect. The episode goes on; `finish` ends it."""
        while self._actions:
            self._actions.popitem()[1].destroy()
        if self._truth:
            self._truth.close()
        self._connection.close()

    @property
    def episode(self) -> EpisodeInfo:
        self._catch_up()
        return messages.episode_from_message(self._episode)

    @property
    def state(self) -> RobotState:
        self._catch_up()
        return self._complete(self._state)

    def observe(self) -> Observation:
        """The state, and the images that show it."""
        self._require_open()
        with _failing_as_ours("observe"):
            return self._observe()

    def truth(self) -> Truth:
        """The scene and its true state. Raises T09Error unless the run is `--privileged`."""
        self._require_open()
        self._truth = self._truth or self._open_truth()
        episode_id = self.episode.episode_id
        self._truth.require_privilege(episode_id)
        return self._truth.read(episode_id, self.state.budget.steps_used)

    def _observe(self) -> Observation:
        self._catch_up()
        if self._cameras is None:
            from t09_sim.client.cameras import CameraListener  # tf2 is slow to import

            names, has_depth = self._episode.cameras, DEPTH_NOTICE in self._episode.manual
            self._cameras = CameraListener(self._connection.node, names, has_depth)
        cameras, state = self._cameras, self._state
        views = None

        def has_views() -> bool:
            nonlocal views
            # Physics that has failed leaves no scene to draw: the last images are all there is.
            failed = "physics" in (state.last_feedback.reason, self._episode.end_reason)
            views = cameras.views(0 if failed else messages.nanoseconds(state.header.stamp))
            return views is not None

        self._connection.wait(has_views, self.timeout, _IMAGE_POLL)
        if views is None:
            raise SimulatorUnavailableError(f"no images with TF came within {self.timeout:g} s")
        return Observation(self._complete(state), views)

    def base(self, vx: float = 0, vy: float = 0, wz: float = 0, duration: float = 1) -> Feedback:
        """Walk at `vx` m/s forwards and `vy` to the left, turning at `wz` rad/s."""
        return self._run("base", vx=float(vx), vy=float(vy), wz=float(wz), duration=float(duration))

    def squat(self, level: float, duration: float = 0) -> Feedback:
        """Go to a crouch level from 0 (standing) to 1."""
        return self._run("squat", level=float(level), duration=float(duration))

    def eef(
        self,
        arm: str,
        dpos: ArrayLike = ZERO,
        drpy: ArrayLike = ZERO,
        *,
        frame: str = "base",
        duration: float = 0,
        orient: str = "hold",
    ) -> Feedback:
        """Shift the "left" or "right" palm by `dpos` m, and turn it by `drpy` rad."""
        goal = ACTIONS["eef"].Goal(arm=arm, frame=frame, duration=float(duration), orient=orient)
        for name, values in (("dpos", dpos), ("drpy", drpy)):
            if np.shape(values) != (3,):
                raise InputError(f"{name} must be 3 numbers, not {values!r}")
            messages.set_xyz(getattr(goal, name), values)
        return self._run_goal("eef", goal)

    def hand(self, side: str, close: float) -> Feedback:
        """Set the "left" or "right" hand between 0 (open) and 1 (closed)."""
        return self._run("hand", side=side, close=float(close))

    def step(self, setpoints: ArrayLike) -> Feedback:
        """Follow N x 20 setpoints, one for each action step. It costs steps, and no command."""
        try:
            chunk = [msg.Setpoint(values=row) for row in read_setpoints(setpoints).tolist()]
        except RejectedError as rejection:  # as the simulator would, but not all fits in a goal
            return Feedback("rejected", rejection.reason, str(rejection))
        return self._run("step", setpoints=chunk)

    def send(self, command: str | Mapping[str, Any]) -> Feedback:
        """Run a command given as JSON text or as a dictionary; {"done": true} finishes."""
        text = command if isinstance(command, str) else json.dumps(dict(command))
        # A ROS string can hold neither; as escapes they still reach the command's checks.
        return self._run(
            "command", json=text.replace("\0", "\\0").encode(errors="replace").decode()
        )

    def finish(self) -> None:
        """End the episode. Returns once its last second has been simulated."""
        self._require_open()
        episode_id = self.episode.episode_id
        self._finish.call_async(Trigger.Request())
        self._wait(lambda: self._episode.ended or self._episode.episode_id != episode_id)

    def _run(self, name: str, **fields: object) -> Feedback:
        return self._run_goal(name, ACTIONS[name].Goal(**fields))

    def _run_goal(self, name: str, goal: Any) -> Feedback:
        self._require_open()
        goal_id, cancel_wanted = uuid.uuid4().bytes, False

        def hear_progress(update: Any) -> None:
            nonlocal cancel_wanted
            if self.on_progress and self.on_progress(
                update.feedback.steps, update.feedback.progress
            ):
                cancel_wanted = True

        # The result is taken from `command_log`: an action's own responses can be lost while
        # discovery is under way, and a goal must never be sent twice.
        self._logged = {goal_id: None}
        accepted = self._actions[name].send_goal_async(
            goal,
            feedback_callback=hear_progress if self.on_progress else None,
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
        if (goal_id := bytes(record.goal_id.uuid)) in self._logged:
            self._logged[goal_id] = record.result
