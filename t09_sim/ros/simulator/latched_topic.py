"""A public topic, which appears on the agent's domain and on the ground truth's."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from rclpy.serialization import serialize_message

from t09_sim.client.interface import latched
from t09_sim.ros.flow_control import recording_topic


@dataclass(frozen=True)
class RecorderCopy:
    """Where a topic's twin for the recorder goes. An expected recorder need not have been seen."""

    node: Node
    depth: int
    is_expected: bool


class LatchedTopic:
    """One topic's publishers. A late subscriber gets the last `depth` messages, oldest first."""

    def __init__(
        self,
        nodes: Sequence[Node],
        kind: Any,
        topic: str,
        depth: int = 1,
        on_new_subscriber: Callable[[], None] | None = None,
        recording: RecorderCopy | None = None,
    ) -> None:
        def matched(status: Any) -> None:
            if on_new_subscriber and status.total_count_change > 0:
                on_new_subscriber()

        def create(node: Node, topic: str, depth: int) -> Any:
            events = PublisherEventCallbacks(
                matched=matched if on_new_subscriber else None, use_default_callbacks=False
            )
            return node.create_publisher(kind, topic, latched(depth), event_callbacks=events)

        self._public = [create(node, topic, depth) for node in nodes]
        self._is_used = dict.fromkeys(self._public, False)
        if recording:
            twin = create(recording.node, recording_topic(topic), recording.depth)
            self._is_used[twin] = recording.is_expected

    def publish(self, message: Any) -> None:
        _send(message, dict.fromkeys([*self._public, *self._in_use()]))

    @property
    def is_wanted(self) -> bool:
        return bool(self._in_use())

    def offer(self, message: Any) -> None:
        """Send a costly message only where it is wanted."""
        _send(message, self._in_use())

    def _in_use(self) -> list[Any]:
        """Those that have ever had a subscriber: left out later, they would latch an old value."""
        for publisher, is_used in self._is_used.items():
            self._is_used[publisher] = is_used or publisher.get_subscription_count() > 0
        return [publisher for publisher, is_used in self._is_used.items() if is_used]


def _send(message: Any, publishers: Collection[Any]) -> None:
    if len(publishers) > 1 and not isinstance(message, bytes):
        message = serialize_message(message)  # once, since it is most of the cost
    for publisher in publishers:
        publisher.publish(message)


class ResendSchedule:
    """Says when to send a latched message again, for volatile subscribers who have just joined."""

    # The subscriber's side of a match comes a little after ours, and best effort gets no retry.
    _DELAYS = (0.1, 0.5, 2.0)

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
