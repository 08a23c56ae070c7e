"""The judge's end of the scene states: each step once, and in order."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from t09_msgs import msg

from t09_sim.client.interface import latched
from t09_sim.ros.flow_control import QUEUE_DEPTH
from t09_sim.tasks.protocol import EpisodeSetup

HISTORY_STEPS = 100  # in one of its messages
_KEPT_HISTORIES = 10  # as many as `ros2 bag play` keeps
_MOST_WAITING = 2 * QUEUE_DEPTH  # steps: past these, the history that was awaited is not coming
_PATIENCE = 3.0  # s without a state, likewise


class StateStream(NamedTuple):
    """A topic with a message for each step, and the history of it that bags add."""

    topic: str
    kind: Any
    history_topic: str
    history_kind: Any

    def whole(self, message: Any) -> "Step":
        if self.kind is msg.SceneState:
            return Step(message, (), None)
        return Step(message.state, message.others, getattr(message, "robot_contacts", None))


class Step(NamedTuple):
    """A `SceneTruth`, or as much of one as a stream has."""

    state: msg.SceneState
    others: Sequence[msg.ObjectState]
    robot_contacts: Sequence[msg.Contact] | None


ONE_OBJECT = StateStream(
    "truth/scene_state", msg.SceneState, "truth/scene_history", msg.SceneHistory
)
MANY_OBJECTS = StateStream(
    "truth/scene_objects", msg.SceneObjects, "truth/scene_objects_history", msg.SceneObjectsHistory
)
EVERYTHING = StateStream(
    "truth/scene", msg.SceneTruth, "truth/scene_truth_history", msg.SceneTruthHistory
)
STREAMS = (ONE_OBJECT, MANY_OBJECTS, EVERYTHING)


def stream_for(setup: EpisodeSetup) -> StateStream:
    """The smallest that holds all that the episode's judge reads."""
    if setup.judges_contacts:
        return EVERYTHING
    return ONE_OBJECT if setup.scene.moves_only_subject else MANY_OBJECTS


class StateSequence:
    """Holds back the steps after a gap, until a bag's history fills it or that is given up."""

    def __init__(self, node: Node, stream: StateStream, deliver: Callable[[Step], None]) -> None:
        self._stream, self._deliver, self.topic = stream, deliver, stream.topic
        self._episode_id, self._next_step, self._heard_at = "", 0, 0.0
        self._waiting: dict[int, Step] = {}
        self._early: deque[Any] = deque(maxlen=QUEUE_DEPTH)
        self._histories: deque[bytes] = deque(maxlen=_KEPT_HISTORIES)
        topic, kind, history_topic, history_kind = stream
        self._states = node.create_subscription(kind, topic, self._on_state, latched(QUEUE_DEPTH))
        node.create_subscription(
            history_kind, history_topic, self._on_history, latched(_KEPT_HISTORIES), raw=True
        )
        node.create_timer(1.0, self._watch)

    @property
    def has_publisher(self) -> bool:
        return bool(self._states.get_publisher_count())

    def begin(self, episode_id: str) -> None:
        """With no id, it delivers nothing."""
        self._episode_id, self._next_step, self._waiting = episode_id, 0, {}
        early, self._early = self._early, deque(maxlen=QUEUE_DEPTH)
        for state in early:
            self._on_state(state)

    def stop_waiting(self) -> None:
        """Deliver what has come, with its gaps."""
        self._use_histories()
        while self._waiting:
            self._next_step = min(self._waiting)
            self._advance()

    def _on_state(self, state: Any) -> None:
        if not self._episode_id or self._stream.whole(state).state.episode_id != self._episode_id:
            self._early.append(state)  # it can come before its set-up, which is another topic
            return
        self._heard_at = time.monotonic()
        self._accept(state)
        if self._waiting:
            self._use_histories()
        if len(self._waiting) > _MOST_WAITING:
            self.stop_waiting()

    def _on_history(self, data: bytes) -> None:
        self._histories.append(data)  # decoded only if needed
        if self._waiting:
            self._use_histories()

    def _use_histories(self) -> None:
        while self._episode_id and self._histories:
            history = deserialize_message(self._histories.popleft(), self._stream.history_kind)
            for state in history.states:
                self._accept(state)

    def _accept(self, message: Any) -> None:
        whole = self._stream.whole(message)
        if whole.state.episode_id == self._episode_id and whole.state.step >= self._next_step:
            self._waiting[whole.state.step] = whole
            self._advance()

    def _advance(self) -> None:
        while state := self._waiting.pop(self._next_step, None):
            self._next_step += 1
            self._deliver(state)

    def _watch(self) -> None:
        if self._waiting and time.monotonic() - self._heard_at >= _PATIENCE:
            self.stop_waiting()
