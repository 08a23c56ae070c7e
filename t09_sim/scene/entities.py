"""A scene is a list of named entities. Metres, kilograms and radians, in the world frame."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter

from t09_sim.common.geometry import Array, Pose, rotation_z, vector
from t09_sim.scene.textures import Texture

Point = tuple[float, float, float]
Shape = Literal["box", "sphere", "cylinder"]  # a cylinder's axis is its z
FLOOR, WALL, TRIM = "floor", "wall", "trim"  # the parts of a room
_TOUCHING = 0.001  # m


@dataclass(frozen=True)
class Friction:
    """How a free entity grips whatever it touches."""

    sliding: float = 1.0
    spinning: float = 0.01  # m: the most torque for each newton of contact force
    rolling: float = 0.002  # likewise
    damping_when_held: float = 20.0  # 1/s; on PhysX, stands in for those two in the robot's hand


@dataclass(frozen=True)
class Entity:
    """One shape in the scene: free if it has a mass, and otherwise fixed."""

    name: str
    shape: Shape
    size: Point  # its whole extent along its own axes
    position: Point  # of its centre
    color: Point  # red, green and blue, from 0 to 1
    yaw: float = 0.0
    mass: float = 0.0
    friction: Friction = Friction()
    solid: bool = True  # False for what is only painted on
    part_of: str = ""  # a contact with it is reported under this name, such as "table"
    texture: Texture | None = None  # stretched over a fixed box's `face`

    @property
    def is_free(self) -> bool:
        return self.mass > 0

    @property
    def contact_name(self) -> str:
        return self.part_of or self.name

    @property
    def pose(self) -> Pose:
        half = self.yaw / 2
        return Pose(vector(self.position), vector([math.cos(half), 0, 0, math.sin(half)]))

    @property
    def surface(self) -> Point:
        """Where a thing that is put on it rests: on its top, or on what it is painted on."""
        x, y, z = self.position
        return x, y, round(z + (self.size[2] if self.solid else -self.size[2]) / 2, 9)

    @property
    def face(self) -> tuple[Pose, float, float]:
        """The middle, with z outwards, and the size of its top; or of a wall's inner side."""
        length, width, height = self.size
        if self.part_of != WALL:
            return Pose(vector(self.surface), self.pose.quat), length, width
        inwards = -np.sign(self.position) * [length < width, length > width, 0]
        axes = np.column_stack([np.cross([0, 0, 1], inwards), [0, 0, 1], inwards])
        middle = self.position + inwards * min(length, width) / 2
        return Pose.from_rotation(middle, axes), max(length, width), height

    @property
    def corners(self) -> Array:
        """x and y of the four corners of its box, seen from above."""
        signs = vector([(1, 1), (-1, 1), (-1, -1), (1, -1)])
        return self.position[:2] + signs * self.size[:2] / 2 @ rotation_z(-self.yaw)[:2, :2]

    def distance_to(self, point: Any) -> float:
        """From its outline, seen from above; 0 inside."""
        x, y = self._from_above(point)
        if self.shape != "box":
            return max(math.hypot(x, y) - self.size[0] / 2, 0)
        return math.hypot(max(x - self.size[0] / 2, 0), max(y - self.size[1] / 2, 0))

    def gap_to(self, other: "Entity") -> float:
        """At least so far their outlines are apart, seen from above; negative if they overlap."""
        for one, round_one in ((self, other), (other, self)):
            if round_one.shape != "box":
                return one.distance_to(round_one.position) - round_one.size[0] / 2
        axes = np.hstack([rotation_z(each.yaw)[:2, :2] for each in (self, other)])
        ours, theirs = self.corners @ axes, other.corners @ axes
        return float(np.maximum(ours.min(0) - theirs.max(0), theirs.min(0) - ours.max(0)).max())

    def overlaps(self, other: "Entity") -> bool:
        """Whether they are more than a millimetre inside each other."""
        rise = abs(self.position[2] - other.position[2])
        for one, sphere in ((self, other), (other, self)):
            if sphere.shape == "sphere":
                apart = math.dist(one.position, sphere.position) - one.size[0] / 2
                if one.shape != "sphere":
                    above = max(rise - one.size[2] / 2, 0)
                    apart = math.hypot(one.distance_to(sphere.position), above)
                return apart < sphere.size[0] / 2 - _TOUCHING
        vertical_gap = rise - (self.size[2] + other.size[2]) / 2
        return vertical_gap < -_TOUCHING and self.gap_to(other) < -_TOUCHING

    def _from_above(self, point: Any) -> tuple[float, float]:
        """A point's distances from its two middle lines."""
        x, y = float(point[0] - self.position[0]), float(point[1] - self.position[1])
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return abs(x * cos + y * sin), abs(y * cos - x * sin)

    def outside_by(self, point: Any) -> float:
        """How far a point is outside its outline, seen from above; negative inside."""
        x, y = self._from_above(point)
        if self.shape != "box":
            return math.hypot(x, y) - self.size[0] / 2
        return max(x - self.size[0] / 2, y - self.size[1] / 2)

    def unplaced(self) -> "Entity":
        """Without pose and colour, which an engine can change without building it anew."""
        return replace(self, position=(0, 0, 0), yaw=0, color=(0, 0, 0))


@dataclass(frozen=True)
class Light:
    """The direction in which the main light shines, and what all light is multiplied by."""

    direction: Point = (0.6, 0.3, -1.0)
    color: Point = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class CameraFlaws:
    """How one camera differs from its configuration. Its intrinsics and pose say so truly."""

    shift: Point  # m in its link's frame
    turn: Point  # a rotation vector in its own frame, rad
    zoom: float  # multiplies the field of view
    exposure: float  # multiplies the image
    blur: float  # standard deviation, pixels
    noise: float  # standard deviation, grey levels


@dataclass(frozen=True)
class Scene:
    """Where everything starts. `scene[name]` is an entity."""

    entities: Sequence[Entity]
    subject: str  # the free entity that plots and close-ups follow
    destination: str  # the entity that it has to get to
    robot_start: Point  # on the floor
    robot_start_yaw: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)  # the task's own notes, as JSON values
    light: Light = Light()
    cameras: dict[str, CameraFlaws] = field(default_factory=dict)  # by name

    @staticmethod
    def from_json(values: object) -> "Scene":
        return _scene_reader().validate_python(values)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def as_stored(self) -> "Scene":
        """As it is read back from a file or a topic."""
        return Scene.from_json(json.loads(json.dumps(self.to_json(), allow_nan=False)))

    def without_defaults(self) -> dict[str, Any]:
        return _scene_reader().dump_python(self, exclude_defaults=True)

    def __getitem__(self, name: str) -> Entity:
        return {entity.name: entity for entity in self.entities}[name]

    @property
    def free(self) -> list[Entity]:
        return [entity for entity in self.entities if entity.is_free]

    @property
    def room_size(self) -> Point:
        """Inside the walls, around the origin."""
        length, width, _ = self[FLOOR].size
        ceiling = self["ceiling"]
        return length, width, round(ceiling.position[2] - ceiling.size[2] / 2, 9)

    def moved(self, name: str, position: Point) -> "Scene":
        moved = replace(self[name], position=position)
        entities = (moved if each.name == name else each for each in self.entities)
        return replace(self, entities=tuple(entities))


@cache
def _scene_reader() -> TypeAdapter[Scene]:
    return TypeAdapter(Scene)
