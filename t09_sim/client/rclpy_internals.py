"""All that leans on rclpy's private parts. test_rclpy_internals.py tells when they change."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rclpy.action import ActionServer
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import Executor, ShutdownException, TimeoutException
from rclpy.node import Node
from rclpy.qos import QoSProfile

_LISTED_FOR = 0.1  # s for which a finished goal stays in the status message
KEPT_RESULTS = 200


def run_ready_callbacks(executor: Executor, at_most: int) -> None:
    """Handle what has arrived so far. `spin_once` does not say whether there was anything."""
    with suppress(TimeoutException, ShutdownException):
        for _ in range(at_most):
            task, _entity, _node = executor.wait_for_ready_callbacks(timeout_sec=0)
            task()
            task.result()


class _NeverRuns(ReentrantCallbackGroup):
    def can_execute(self, _entity: object) -> bool:
        return False


class PolledSubscription:
    """Its messages wait in DDS until taken: an executor would spend milliseconds on each."""

    def __init__(
        self, node: Node, kind: Any, topic: str, qos: QoSProfile | int, *, raw: bool = False
    ) -> None:
        self._node = node
        self._subscription = node.create_subscription(
            kind, topic, lambda _message: None, qos, callback_group=_NeverRuns(), raw=raw
        )

    def take(self) -> Iterator[Any]:
        """What has come, oldest first. Stops at the queue's depth, however fast more comes."""
        subscription = self._subscription
        for _ in range(subscription.qos_profile.depth):
            with subscription.handle:
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                return
            yield taken[0]

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


class ShortStatusServer(ActionServer):
    """Takes finished goals off the status list at once, and keeps the latest results for ever.

    rclpy has one timeout for both. A long one makes every client decode all past goals, three
    times a goal; a short one loses the result of a client that is slow to ask for it.
    """

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        self._unlisted: dict[bytes, Any] = {}
        super().__init__(*arguments, result_timeout=_LISTED_FOR, **settings)

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        self._unlisted.pop(bytes(goal_handle.goal_id.uuid), None)  # an id can come again
        super().notify_execute(goal_handle, execute_callback)

    async def _execute_expire_goals(self, expired_goals: Any) -> None:
        self._unlisted.update({bytes(goal.goal_id.uuid): goal for goal in expired_goals})
        oldest = list(self._unlisted)[:-KEPT_RESULTS]
        await super()._execute_expire_goals([self._unlisted.pop(key) for key in oldest])
