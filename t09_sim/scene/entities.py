"""A scene is a list of named entities. Metres, kilograms and radians, in the world frame."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from t09_sim.common.geometry import Pose, vector
from t09_sim.scene.textures import Texture

Point = tuple[float, float, float]
FLOOR, WALL, TRIM = "floor", "wall", "trim"  # the parts of a room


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
    shape: Literal["box", "sphere", "cylinder"]  # a cylinder's axis is its z
    size: Point  # its whole extent along its own axes
    position: Point  # of its centre
    color: Point  # red, green and blue, from 0 to 1
    yaw: float = 0.0
    mass: float = 0.0
    friction: Friction = Friction()
    solid: bool = True  # False for what is only painted on
    part_of: str = ""  # a contact with it is reported under this name, such as "table"
    texture: Texture | None = None  # stretched over a fixed box's top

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

    def outside_by(self, point: Any) -> float:
        """How far a point is outside its outline, seen from above; negative inside."""
        x, y, _ = self.pose.to_local(point)
        if self.shape != "box":
            return float(math.hypot(x, y) - self.size[0] / 2)
        return float(max(abs(x) - self.size[0] / 2, abs(y) - self.size[1] / 2))

    def unplaced(self) -> "Entity":
        """Without pose and colour, which an engine can change without building it anew."""
        return replace(self, position=(0, 0, 0), yaw=0, color=(0, 0, 0))


@dataclass(frozen=True)
class Scene:
    """Where everything starts. `scene[name]` is an entity."""

    entities: tuple[Entity, ...]
    subject: str  # the free entity that plots and close-ups follow
    destination: str  # the entity that it has to get to
    robot_start: Point  # on the floor
    robot_start_yaw: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)  # the task's own notes, as JSON values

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
