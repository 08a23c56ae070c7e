"""A public topic, which appears on the agent's domain and on the ground truth's."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node

from t09_sim.client.interface import latched


class Outlet:
    def __init__(
        self,
        nodes: Sequence[Node],
        kind: Any,
        topic: str,
        depth: int = 1,
        on_new_subscriber: Callable[[], None] | None = None,
    ) -> None:
        def matched(status: Any) -> None:
            if on_new_subscriber and status.total_count_change > 0:
                on_new_subscriber()

        events = PublisherEventCallbacks(
            matched=matched if on_new_subscriber else None, use_default_callbacks=False
        )
        self._publishers = [
            node.create_publisher(kind, topic, latched(depth), event_callbacks=events)
            for node in nodes
        ]

    def publish(self, message: Any) -> None:
        for publisher in self._publishers:
            publisher.publish(message)

    @property
    def is_wanted(self) -> bool:
        return any(publisher.get_subscription_count() for publisher in self._publishers)

    def offer(self, message: Any) -> None:
        """Send a costly message only where it has a subscriber."""
        for publisher in self._publishers:
            if publisher.get_subscription_count():
                publisher.publish(message)


class Reminder:
    """Says when to send a latched message again, for volatile subscribers who have just joined."""

    # The subscriber's side of a match comes a little after ours, and best effort gets no retry.
    _DELAYS = (0.1, 0.5)

    def __init__(self) -> None:
        self._due: list[float] = []

    def request(self) -> None:
        self._due = [time.monotonic() + delay for delay in self._DELAYS]

    def is_due(self) -> bool:
        due = self._due  # another thread may put a new list in its place
        if due and time.monotonic() >= due[0]:
            due.pop(0)
            return True
        return False
