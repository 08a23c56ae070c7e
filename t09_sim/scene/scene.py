"""A scene: a list of named entities, the robot's start, and the light."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from t09_sim.common.geometry import Array
from t09_sim.scene.entities import FLOOR, Entity
from t09_sim.scene.parts import Point, as_point
from t09_sim.scene.state import SceneState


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
    subject: str  # the moving entity that plots and close-ups follow; with "", the robot
    destination: str  # the entity that it has to get to, or ""
    robot_start: Point  # on the floor
    robot_start_yaw: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)  # the task's own notes, as JSON values
    light: Light = Light()
    cameras: dict[str, CameraFlaws] = field(default_factory=dict)  # by name

    def __post_init__(self) -> None:
        if any(getattr(each, "attached", ()) for each in self.entities):
            taken_apart = [it for each in self.entities for it in _take_apart(each)]
            object.__setattr__(self, "entities", tuple(taken_apart))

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
    def jointed(self) -> list[Entity]:
        return [entity for entity in self.entities if entity.joint]

    @property
    def moving(self) -> list[Entity]:
        """Those that a state's `objects` hold: the free and the jointed."""
        return [entity for entity in self.entities if entity.is_moving]

    @property
    def moves_only_subject(self) -> bool:
        return all(entity.name == self.subject for entity in self.moving)

    @property
    def subject_start(self) -> Point:
        return self[self.subject].position if self.subject else self.robot_start

    @property
    def target(self) -> Point:
        """Where the subject has to get to; without a destination, where it starts."""
        return self[self.destination].surface if self.destination else self.subject_start

    def locate_subject(self, state: SceneState) -> Array:
        return (state.objects[self.subject].pose if self.subject else state.pelvis).position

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


def _take_apart(entity: Entity) -> list[Entity]:
    angles: dict[str, Any] = {"roll": entity.roll, "pitch": entity.pitch, "yaw": entity.yaw}
    placed = [
        replace(each, position=as_point(entity.pose.apply(each.position)), **angles)
        for each in entity.attached
    ]
    return [replace(entity, attached=()), *placed]


@cache
def _scene_reader() -> TypeAdapter[Scene]:
    return TypeAdapter(Scene)
