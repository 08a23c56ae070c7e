"""The action servers. They turn goals into requests, and let one run at a time."""

import queue
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.action import CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.task import Future
from t09_msgs.msg import CommandResult

from t09_sim.client.interface import ACTIONS
from t09_sim.client.messages import get_xyz, palm_target_from_message
from t09_sim.client.rclpy_internals import ShortStatusServer
from t09_sim.control.motions.common import Progress
from t09_sim.robot.joints import SIDES
from t09_sim.robot.reports import Status
from t09_sim.robot.requests import Request

_FEEDBACK_PERIOD = 0.1  # wall seconds


def close_goal(handle: ServerGoalHandle, status: str) -> None:
    if status == Status.OK:
        handle.succeed()
    elif status == Status.CANCELED:
        handle.canceled()
    else:
        handle.abort()


class JobQueue:
    """Jobs that ROS callbacks await, and that the simulator's thread runs one by one."""

    def __init__(self) -> None:
        self._jobs: queue.Queue[Callable[[], None]] = queue.Queue()

    def submit(self, executor: Executor, job: Callable[[], Any]) -> Future:
        """A future of the job's value, for a callback of `executor` to await. None if it raised."""
        future = Future(executor=executor)

        def run() -> None:
            value = None
            try:
                value = job()
            finally:
                future.set_result(value)
                executor.wake()

        self._jobs.put(run)
        return future

    def wake(self) -> None:
        """End the wait in `run_next`."""
        if self._jobs.empty():
            self._jobs.put(lambda: None)

    def run_next(self, timeout: float) -> bool:
        with suppress(queue.Empty):
            self._jobs.get(timeout=timeout)()
            return True
        return False


class Goal:
    """An accepted action goal, as a request for the episode runner."""

    def __init__(self, name: str, handle: ServerGoalHandle) -> None:
        self.id, self._handle, self._kind = handle.goal_id, handle, ACTIONS[name]
        self._reported_at = 0.0
        goal = handle.request
        values = {field: getattr(goal, field) for field in goal.get_fields_and_field_types()}
        values |= {field: get_xyz(each) for field, each in values.items() if hasattr(each, "x")}
        if name == "step":
            values["setpoints"] = [each.values.tolist() for each in goal.setpoints]
        if name == "reach":
            values |= {side: palm_target_from_message(values[side]) for side in SIDES}
        is_text = name == "command"
        fields = {"kind": name, **values}
        self.request = Request.from_text(goal.json) if is_text else Request.from_fields(fields)

    @property
    def is_canceled(self) -> bool:
        return self._handle.is_cancel_requested

    def report(self, steps: int, progress: Progress) -> None:
        if steps and time.monotonic() - self._reported_at >= _FEEDBACK_PERIOD:
            self._reported_at = time.monotonic()
            self._handle.publish_feedback(
                self._kind.Feedback(steps=steps, progress=progress.fraction, phase=progress.phase)
            )


class CommandServers:
    """The action servers.

    `run` is called on the simulator's thread, and must call `release` before it tells anyone the
    result. `refuse` is called on the executor's thread, for a goal that came at a busy time.
    """

    def __init__(
        self,
        node: Node,
        jobs: JobQueue,
        run: Callable[[Goal], CommandResult],
        refuse: Callable[[Goal], CommandResult],
    ) -> None:
        self._node, self._jobs, self._run, self._refuse = node, jobs, run, refuse
        self._busy = False
        group = ReentrantCallbackGroup()
        # Every goal is accepted, a bad one too, because a refused goal can carry no reason.
        self._servers = [
            ShortStatusServer(
                node,
                kind,
                name,
                partial(self._execute, name),
                callback_group=group,
                cancel_callback=lambda _handle: CancelResponse.ACCEPT,
            )
            for name, kind in ACTIONS.items()
        ]

    def release(self) -> None:
        self._busy = False

    async def _execute(self, name: str, handle: ServerGoalHandle) -> Any:
        # Goal states change on the executor's thread alone, so a cancel cannot race with the end.
        goal = Goal(name, handle)
        if self._busy:
            result = self._refuse(goal)
        else:
            self._busy = True
            result = await self._jobs.submit(self._node.executor, partial(self._run, goal))
            result = result or CommandResult(
                status=Status.ERROR, reason="simulator", message="it failed"
            )
        close_goal(handle, result.status)
        return ACTIONS[name].Result(result=result)
