"""Where a named thing is in one state: the geometry that predicates ask about."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from t09_sim.common.errors import describe_unknown
from t09_sim.common.geometry import Array, Pose, norm, vector
from t09_sim.scene.entities import Entity
from t09_sim.scene.parts import Part
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState

DOWN = (0.0, 0.0, -1.0)


@dataclass(frozen=True, eq=False)
class Placed:
    """An entity at its pose of the moment."""

    entity: Entity
    pose: Pose

    @property
    def outline(self) -> Entity:
        """For what is asked of it from above."""
        return self.entity.at(self.pose) if self.entity.is_moving else self.entity

    @property
    def bottom(self) -> float:
        return self.entity.solids.heights(self.pose)[0]

    @property
    def top(self) -> float:
        return self.entity.solids.heights(self.pose)[1]

    def distance_to(self, point: ArrayLike) -> float:
        """From its surface, where a mesh counts as its box; 0 inside."""
        local = self.pose.to_local(point)
        return min(_distance(part, local) for part in self.entity.all_parts if part.solid)

    def cast_ray(self, start: ArrayLike, direction: ArrayLike) -> float:
        """`direction` has length 1."""
        start, direction = vector(start), vector(direction)
        offset = self.pose.position - start
        squared_miss = offset @ offset - (offset @ direction) ** 2
        if squared_miss > math.hypot(*self.entity.size) ** 2 / 4:  # it passes the sphere around it
            return math.inf
        return self.entity.solids.cast_ray(self.pose, start, direction)


class Body:
    """An entity, or all the entities that are `part_of` one name."""

    def __init__(self, scene: Scene, name: str) -> None:
        """Raises ValueError if the scene has no such thing."""
        self.name, self.words = name, f"the {name.replace('_', ' ')}"
        self.entities = [each for each in scene.entities if name in (each.name, each.part_of)]
        if not self.entities:
            known = dict.fromkeys(each.contact_name for each in scene.entities)
            raise ValueError(describe_unknown("entity", name, known))

    def placed(self, state: SceneState) -> list[Placed]:
        return [
            Placed(each, state.objects[each.name].pose if each.is_moving else each.pose)
            for each in self.entities
        ]

    def cast_ray(self, start: ArrayLike, direction: ArrayLike, state: SceneState) -> float:
        """How far it gets before it meets this body; inf if it never does."""
        return min(each.cast_ray(start, direction) for each in self.placed(state))

    def is_under(self, point: Array, state: SceneState) -> bool:
        return math.isfinite(self.cast_ray(point, DOWN, state))


class MovingBody(Body):
    """One entity that is free, or on a joint."""

    def __init__(self, scene: Scene, name: str) -> None:
        super().__init__(scene, name)
        if not self.entities[0].is_moving:
            raise ValueError(f"{name!r} is fixed; give it a mass, or name a free entity")

    def at(self, state: SceneState) -> Placed:
        return self.placed(state)[0]


def _distance(part: Part, point: Array) -> float:
    local, half = np.abs(part.pose.to_local(point)), vector(part.size) / 2
    if part.shape == "sphere":
        return max(norm(local) - half[0], 0.0)
    if part.shape == "cylinder":
        local, half = vector([norm(local[:2]), local[2]]), half[1:]
    return norm((local - half).clip(min=0))
