"""The action servers that ros2_control's trajectory and gripper controllers would have."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.task import Future

from t09_sim.client.rclpy_internals import ShortStatusServer
from t09_sim.control.motions.common import CANCELED
from t09_sim.control.orders import REPLACED, Order
from t09_sim.env.episode import Episode
from t09_sim.robot.controllers import GRIPPER_CONTROLLERS, TRAJECTORY_CONTROLLERS, Problem
from t09_sim.robot.reports import Feedback, Status
from t09_sim.robot.requests import RejectedError
from t09_sim.ros.flow_control import QUEUE_DEPTH
from t09_sim.ros.simulator import controller_messages as messages
from t09_sim.ros.simulator.command_servers import JobQueue, close_goal
from t09_sim.ros.simulator.episode_server import EpisodeServer

_BUSY = Feedback(Status.BUSY, Problem.INVALID_GOAL, "a command is running; wait for its result")
_TOO_LATE = Feedback(Status.ENDED, Problem.INVALID_GOAL, "the episode is over")
_STOPPED = Feedback(Status.ERROR, Problem.PATH_TOLERANCE_VIOLATED, "the simulator has stopped")


@dataclass(eq=False)
class _Goal:
    controller: str
    handle: ServerGoalHandle
    episode: Episode  # in which it came
    ended: Future  # with a Feedback
    gripper_state: dict[str, float] = field(default_factory=dict)


class ControllerServers:
    """Goals come on the node's thread. `start_goals` and `report` belong to the simulator's."""

    def __init__(self, node: Node, jobs: JobQueue, server: EpisodeServer) -> None:
        self._node, self._jobs, self._server = node, jobs, server
        # Only the latest waits for each controller, so that a flood of goals takes no memory.
        self._waiting: dict[str, _Goal] = {}
        self._running: dict[_Goal, Order] = {}
        for controllers, kind, action in (
            (TRAJECTORY_CONTROLLERS, FollowJointTrajectory, "follow_joint_trajectory"),
            (GRIPPER_CONTROLLERS, GripperCommand, "gripper_cmd"),
        ):
            for controller in controllers:
                # A bad goal is accepted too, because a refused one can carry no error code.
                ShortStatusServer(
                    node,
                    kind,
                    f"{controller}/{action}",
                    partial(self._execute, controller),
                    callback_group=ReentrantCallbackGroup(),
                    cancel_callback=lambda _handle: CancelResponse.ACCEPT,
                    feedback_pub_qos_profile=QoSProfile(depth=QUEUE_DEPTH),
                )

    @property
    def has_goals(self) -> bool:
        return bool(self._waiting) or self._server.episode.inputs.has_orders

    def start_goals(self) -> None:
        """Before a step. In a pause they go on waiting."""
        inputs = self._server.episode.inputs
        for goal, order in self._running.items():
            if goal.handle.is_cancel_requested and not order.ending:
                inputs.cancel(goal.controller)
        for controller, goal in list(self._waiting.items()):
            if self._server.paused and not goal.handle.is_cancel_requested:
                continue
            if waiting := self._waiting.pop(controller, None):
                self._start(waiting)

    def report(self) -> None:
        """After a step."""
        server = self._server
        if self._running and not server.episode.inputs.has_orders:
            server.show_moment()
        for goal, order in list(self._running.items()):
            if side := GRIPPER_CONTROLLERS.get(goal.controller):
                goal.gripper_state = messages.describe_gripper(server.simulation, side)
            if order.ending:
                del self._running[goal]
                self._end(goal, order.ending)
            elif server.runs_freely:
                self._publish_progress(goal, order)

    def give_up(self) -> None:
        """So that no client waits for a simulator that has gone."""
        waiting = [self._waiting.pop(controller, None) for controller in list(self._waiting)]
        for goal in (*self._running, *filter(None, waiting)):
            self._end(goal, _STOPPED)

    def _start(self, goal: _Goal) -> None:
        if goal.handle.is_cancel_requested:
            self._end(goal, CANCELED)
            return
        if goal.episode is not self._server.episode:
            self._end(goal, _TOO_LATE)
            return
        try:
            self._running[goal] = self._server.episode.inputs.order(
                goal.controller, self._read(goal)
            )
        except RejectedError as rejection:
            self._end(goal, Feedback(Status.REJECTED, rejection.reason, str(rejection)))

    def _read(self, goal: _Goal) -> dict[str, Any]:
        if goal.controller in GRIPPER_CONTROLLERS:
            return {"position": goal.handle.request.command.position}
        return messages.read_trajectory_goal(goal.handle.request, self._server.topics.time_ns)

    def _publish_progress(self, goal: _Goal, order: Order) -> None:
        server, handle = self._server, goal.handle
        if goal.controller in GRIPPER_CONTROLLERS:
            handle.publish_feedback(GripperCommand.Feedback(**goal.gripper_state))
        elif order.tracking:
            measured_ns = server.topics.time_of(server.episode.step - 1)
            names = handle.request.trajectory.joint_names
            handle.publish_feedback(messages.describe_tracking(order.tracking, names, measured_ns))

    def _end(self, goal: _Goal, ending: Feedback) -> None:
        goal.ended.set_result(ending)
        self._node.executor.wake()

    async def _execute(self, controller: str, handle: ServerGoalHandle) -> Any:
        goal = _Goal(controller, handle, self._server.episode, Future(executor=self._node.executor))
        ending = _BUSY
        if not self._server.is_executing:
            if earlier := self._waiting.pop(controller, None):
                self._end(earlier, REPLACED)
            self._waiting[controller] = goal
            self._jobs.wake()
            ending = await goal.ended
        close_goal(handle, ending.status)
        if controller in TRAJECTORY_CONTROLLERS:
            handle.request.trajectory.points = []  # the server keeps finished goals for a while
            return messages.make_trajectory_result(ending)
        if ending.status not in (Status.OK, Status.CANCELED):  # its result has no text
            self._node.get_logger().warning(f"{controller}: {ending.message}")
        return messages.make_gripper_result(ending, goal.gripper_state)
