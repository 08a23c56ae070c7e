"""The action servers. They turn goals into JSON commands, and let one run at a time."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.action import CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from t09_msgs.msg import CommandResult

from t09_sim.client.interface import ACTIONS
from t09_sim.client.messages import get_xyz
from t09_sim.nodes.action_server import ShortStatusServer
from t09_sim.nodes.inbox import Inbox
from t09_sim.robot.motions.common import Progress

_FEEDBACK_PERIOD = 0.1  # wall seconds


class Goal:
    def __init__(self, name: str, handle: ServerGoalHandle) -> None:
        self.id, self._handle, self._kind = handle.goal_id, handle, ACTIONS[name]
        self._reported_at = 0.0
        request = handle.request
        if name == "command":
            self.command_json: str = request.json
        else:
            fields = {
                field: getattr(request, field) for field in request.get_fields_and_field_types()
            }
            self.command_json = json.dumps({"kind": name, **fields}, default=get_xyz)

    @property
    def is_canceled(self) -> bool:
        return self._handle.is_cancel_requested

    def report(self, steps: int, progress: Progress) -> None:
        if time.monotonic() - self._reported_at >= _FEEDBACK_PERIOD:
            self._reported_at = time.monotonic()
            self._handle.publish_feedback(
                self._kind.Feedback(steps=steps, progress=progress.fraction, phase=progress.phase)
            )


class CommandServers:
    """`run` is called on the simulator's thread, and must call `release` before it tells anyone
    the result. `refuse` is called on the executor's thread, for a goal that came at a busy time.
    """

    def __init__(
        self,
        node: Node,
        inbox: Inbox,
        run: Callable[[Goal], CommandResult],
        refuse: Callable[[Goal], CommandResult],
    ) -> None:
        self._node, self._inbox, self._run, self._refuse = node, inbox, run, refuse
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
            result = await self._inbox.submit(self._node.executor, partial(self._run, goal))
            result = result or CommandResult(
                status="error", reason="simulator", message="it failed"
            )
        if result.status == "ok":
            handle.succeed()
        elif result.status == "canceled":
            handle.canceled()
        else:
            handle.abort()
        return ACTIONS[name].Result(result=result)
