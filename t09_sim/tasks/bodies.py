"""Where a named thing is in one state: the geometry that predicates ask about."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from t09_sim.common.errors import describe_unknown
from t09_sim.common.geometry import Array, Pose, norm, rotation_z, vector
from t09_sim.scene.entities import Entity, Scene
from t09_sim.scene.state import SceneState


@dataclass(frozen=True, eq=False)
class Part:
    """An entity at its pose of the moment."""

    entity: Entity
    pose: Pose

    @property
    def half_height(self) -> float:
        """From its centre to its lowest point, however it is turned."""
        up, half = np.abs(self.pose.rotation[2]), vector(self.entity.size) / 2
        if self.entity.shape == "sphere":
            return float(half[0])
        if self.entity.shape == "cylinder":
            return float(half[2] * up[2] + half[0] * math.hypot(up[0], up[1]))
        return float(half @ up)

    @property
    def bottom(self) -> float:
        return float(self.pose.position[2]) - self.half_height

    @property
    def top(self) -> float:
        """Where something rests on it. For paint, that is the surface below."""
        return self.bottom + 2 * self.half_height if self.entity.solid else self.bottom

    def distance_to(self, point: ArrayLike) -> float:
        """From its surface; 0 inside."""
        local, half = np.abs(self.pose.to_local(point)), vector(self.entity.size) / 2
        if self.entity.shape == "sphere":
            return max(norm(local) - half[0], 0.0)
        if self.entity.shape == "cylinder":
            local, half = vector([norm(local[:2]), local[2]]), half[1:]
        return norm((local - half).clip(min=0))

    def covers(self, point: Array) -> bool:
        """Whether the point is within its outline, seen from above."""
        return self.distance_to([point[0], point[1], self.pose.position[2]]) < 1e-6


class Body:
    """An entity, or all the entities that are `part_of` one name."""

    def __init__(self, scene: Scene, name: str) -> None:
        """Raises ValueError if the scene has no such thing."""
        self.name, self.words = name, f"the {name.replace('_', ' ')}"
        self.entities = [each for each in scene.entities if name in (each.name, each.part_of)]
        if not self.entities:
            known = dict.fromkeys(each.contact_name for each in scene.entities)
            raise ValueError(describe_unknown("entity", name, known))

    def parts(self, state: SceneState) -> list[Part]:
        return [
            Part(each, state.objects[each.name].pose if each.is_free else each.pose)
            for each in self.entities
        ]

    def surrounds(self, point: Array, state: SceneState) -> bool:
        """Whether the point is within the rectangle around all parts, seen from above."""
        parts = self.parts(state)
        if len(parts) == 1:
            return parts[0].covers(point)
        axes = rotation_z(parts[0].pose.yaw)[:2, :2]
        corners = np.vstack([part.entity.corners for part in parts]) @ axes
        local = point[:2] @ axes
        return bool((corners.min(axis=0) <= local).all() and (local <= corners.max(axis=0)).all())


class FreeBody(Body):
    """One entity that can move."""

    def __init__(self, scene: Scene, name: str) -> None:
        super().__init__(scene, name)
        if not self.entities[0].is_free:
            raise ValueError(f"{name!r} is fixed; give it a mass, or name a free entity")

    def part(self, state: SceneState) -> Part:
        return self.parts(state)[0]
