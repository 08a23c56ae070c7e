"""The judge's end of `truth/scene_state`: each step once, and in order."""

import time
from collections import deque
from collections.abc import Callable

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from t09_msgs import msg

from t09_sim.client.interface import latched
from t09_sim.ros.flow_control import QUEUE_DEPTH

HISTORY_TOPIC = "truth/scene_history"
HISTORY_STEPS = 100  # in one of its messages
_KEPT_HISTORIES = 10  # as many as `ros2 bag play` keeps
_MOST_WAITING = 2 * QUEUE_DEPTH  # steps: past these, the history that was awaited is not coming
_PATIENCE = 3.0  # s without a state, likewise


class StateSequence:
    """Holds back the steps after a gap, until a bag's history fills it or that is given up."""

    def __init__(self, node: Node, deliver: Callable[[msg.SceneState], None]) -> None:
        self._deliver = deliver
        self._episode_id, self._next_step, self._heard_at = "", 0, 0.0
        self._waiting: dict[int, msg.SceneState] = {}
        self._early: deque[msg.SceneState] = deque(maxlen=QUEUE_DEPTH)
        self._histories: deque[bytes] = deque(maxlen=_KEPT_HISTORIES)
        self._states = node.create_subscription(
            msg.SceneState, "truth/scene_state", self._on_state, latched(QUEUE_DEPTH)
        )
        node.create_subscription(
            msg.SceneHistory, HISTORY_TOPIC, self._on_history, latched(_KEPT_HISTORIES), raw=True
        )
        node.create_timer(1.0, self._watch)

    @property
    def has_publisher(self) -> bool:
        return bool(self._states.get_publisher_count())

    def begin(self, episode_id: str) -> None:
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

    def _on_state(self, state: msg.SceneState) -> None:
        if not self._episode_id or state.episode_id != self._episode_id:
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
            for state in deserialize_message(self._histories.popleft(), msg.SceneHistory).states:
                if state.episode_id == self._episode_id:
                    self._accept(state)

    def _accept(self, state: msg.SceneState) -> None:
        if state.step >= self._next_step:
            self._waiting[state.step] = state
            self._advance()

    def _advance(self) -> None:
        while state := self._waiting.pop(self._next_step, None):
            self._next_step += 1
            self._deliver(state)

    def _watch(self) -> None:
        if self._waiting and time.monotonic() - self._heard_at >= _PATIENCE:
            self.stop_waiting()
