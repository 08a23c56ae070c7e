"""The scene and the score, for rviz."""

import json
import time

from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from t09_sim.client.interface import latched
from t09_sim.client.messages import set_xyz, to_header
from t09_sim.episode.config import Config
from t09_sim.task.judge import Verdict
from t09_sim.task.room import goal_box, room_boxes
from t09_sim.task.truth import EpisodeSetup, Point, SceneState

_PERIOD = 0.04  # wall seconds
_WALL_OPACITY = 0.15
_TEXT_HEIGHT, _TEXT_ABOVE_TABLE = 0.14, 0.9


def _marker(group: str, index: int, shape: int, center: Point, size: Point, color: Point) -> Marker:
    red, green, blue = map(float, color)
    # A stamp of 0 means "whenever", so that a marker outlives the TF history.
    marker = Marker(header=to_header(0), ns=group, id=index, type=shape)
    marker.color = ColorRGBA(r=red, g=green, b=blue, a=1.0)
    set_xyz(marker.pose.position, center)
    set_xyz(marker.scale, size)
    return marker


class SceneMarkers:
    """Each message holds the whole scene, so that the latched one is enough for a late rviz."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "truth/markers", latched())
        self._sent_at, self._is_stale = 0.0, False
        self._scene: MarkerArray | None = None

    def begin(self, setup: EpisodeSetup) -> None:
        task, scene = Config.from_dict(json.loads(setup.config_json)).task, setup.scene
        self._fixed = []
        for index, box in enumerate([*room_boxes(task), goal_box(task, scene)]):
            group = box.surface or box.name
            if box.name != "ceiling" and group in ("floor", "wall", "table", "goal"):
                self._fixed.append(
                    _marker(group, index, Marker.CUBE, box.center, box.size, box.color)
                )
                self._fixed[-1].color.a = _WALL_OPACITY if group == "wall" else 1.0
        across, (x, y, z) = 2 * scene.ball_radius, scene.table_center
        color = task.colors[scene.ball_color]
        self._ball = _marker(
            "ball", 0, Marker.SPHERE, scene.ball_start, (across, across, across), color
        )
        place = (x, y, z + _TEXT_ABOVE_TABLE)
        self._text = _marker(
            "score", 0, Marker.TEXT_VIEW_FACING, place, (0, 0, _TEXT_HEIGHT), (1, 1, 1)
        )
        self._scene = MarkerArray(markers=[*self._fixed, self._ball, self._text])

    def update(self, state: SceneState, verdict: Verdict, *, force: bool) -> None:
        if state.physics_ok:
            set_xyz(self._ball.pose.position, state.ball.position)
        self._text.text = "error" if verdict.score is None else f"score:{verdict.score:g}"
        self._is_stale = True
        if force or (self._is_watched and time.monotonic() - self._sent_at >= _PERIOD):
            self.flush()

    def flush(self) -> None:
        """A watcher gets an unchanged scene again too, because rviz's Reset drops it."""
        if self._scene and (self._is_stale or self._is_watched):
            self._sent_at, self._is_stale = time.monotonic(), False
            self._publisher.publish(self._scene)

    @property
    def _is_watched(self) -> bool:
        return bool(self._publisher.get_subscription_count())
