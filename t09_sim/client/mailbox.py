"""A subscription whose messages wait in DDS until someone wants them."""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile


class _NeverRuns(ReentrantCallbackGroup):
    def can_execute(self, _entity: object) -> bool:
        return False


class Mailbox:
    """It wakes no executor, which costs rclpy milliseconds a message, and decodes on demand."""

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
