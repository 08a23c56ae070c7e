"""`truth/scene_state`: one message for each step."""

import time

from rclpy.node import Node
from t09_msgs import msg

from t09_sim.client.interface import WORLD_FRAME
from t09_sim.client.messages import to_time
from t09_sim.nodes.outlet import Outlet
from t09_sim.nodes.readers import QUEUE_DEPTH
from t09_sim.nodes.truth_messages import fill_scene_state
from t09_sim.task.truth import SceneState

_BURST_PERIOD = 0.05  # wall seconds
_LONGEST_BURST = 25  # well inside the window that the readers' flow control allows


class SceneStream:
    """Sends in bursts while steps come quickly: waking the readers for each costs twice as much."""

    def __init__(self, node: Node) -> None:
        self._outlet = Outlet([node], msg.SceneState, "truth/scene_state", QUEUE_DEPTH)
        self._message = msg.SceneState()
        self._message.header.frame_id = WORLD_FRAME
        self._unsent: list[tuple[str, int, SceneState]] = []
        self._sent_at = 0.0

    def add(self, episode_id: str, time_ns: int, state: SceneState, *, urgent: bool) -> None:
        self._unsent.append((episode_id, time_ns, state))
        is_due = time.monotonic() - self._sent_at >= _BURST_PERIOD
        if urgent or is_due or len(self._unsent) >= _LONGEST_BURST:
            self.flush()

    def flush(self) -> None:
        message, unsent, self._unsent = self._message, self._unsent, []
        for episode_id, time_ns, state in unsent:
            message.episode_id, message.header.stamp = episode_id, to_time(time_ns)
            fill_scene_state(message, state)
            self._outlet.publish(message)
        self._sent_at = time.monotonic()
