"""The scene and the score, for rviz."""

import time
from itertools import chain, count

from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from t09_sim.client.interface import latched
from t09_sim.client.messages import set_pose, set_xyz, to_header
from t09_sim.common.geometry import Pose
from t09_sim.scene.entities import TRIM, WALL, Entity
from t09_sim.scene.parts import Part
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Verdict
from t09_sim.viewers.mesh_export import export_for_rviz

_PERIOD = 0.04  # wall seconds
_WALL_OPACITY = 0.15
_TEXT_HEIGHT, _TEXT_ABOVE = 0.14, 0.9
_SHAPES = {"box": Marker.CUBE, "sphere": Marker.SPHERE, "cylinder": Marker.CYLINDER}


def _draw(number: int, entity: Entity, part: Part) -> Marker:
    red, green, blue = map(float, part.color or entity.color)
    # A stamp of 0 means "whenever", so that a marker outlives the TF history.
    marker = Marker(header=to_header(0), ns=entity.contact_name, id=number)
    _place(marker, entity.start_pose, part)
    if part.mesh:
        marker.type, marker.mesh_use_embedded_materials = Marker.MESH_RESOURCE, True
        marker.mesh_resource = export_for_rviz(part, entity).as_uri()
        set_xyz(marker.scale, (1, 1, 1))
        return marker
    opacity = _WALL_OPACITY if entity.part_of == WALL else 1.0
    marker.type, marker.color = _SHAPES[part.shape], ColorRGBA(r=red, g=green, b=blue, a=opacity)
    set_xyz(marker.scale, part.size)
    return marker


def _place(marker: Marker, pose: Pose, part: Part) -> None:
    if any(part.position) or any(part.rpy):
        pose = Pose.from_rotation(pose.apply(part.position), pose.rotation @ part.pose.rotation)
    set_pose(marker.pose, pose)


class SceneMarkers:
    """Publishes markers, each time the whole scene, so that the last is enough for a late rviz."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "truth/markers", latched())
        self._sent_at, self._is_stale = 0.0, False
        self._scene: MarkerArray | None = None

    def begin(self, scene: Scene, frame: str) -> None:
        self._markers: dict[str, list[tuple[Marker, Part]]] = {}
        further_numbers = count(len(scene.entities))
        for index, entity in enumerate(scene.entities):
            if entity.name != "ceiling" and entity.part_of != TRIM:
                numbers = chain([0 if entity.is_free else index], further_numbers)
                parts = (part for part in entity.all_parts if part.visible)
                self._markers[entity.name] = [
                    (_draw(next(numbers), entity, it), it) for it in parts
                ]
        x, y, z = scene.target
        label = Entity("score", "box", (0, 0, _TEXT_HEIGHT), (x, y, z + _TEXT_ABOVE), (1, 1, 1))
        self._text = _draw(0, label, label.all_parts[0])
        self._text.type = Marker.TEXT_VIEW_FACING
        drawn = [marker for marker, _ in chain(*self._markers.values())]
        self._scene = MarkerArray(markers=[*drawn, self._text])
        for marker in self._scene.markers:
            marker.header.frame_id = frame

    def update(self, state: SceneState, verdict: Verdict, *, force: bool) -> None:
        for name, each in state.objects.items() if state.physics_ok else ():
            for marker, part in self._markers[name]:
                _place(marker, each.pose, part)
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
