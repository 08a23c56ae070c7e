"""What an entity is made of, and how it is mounted. Metres and radians, in its own frame."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from t09_sim.common.geometry import Array, Pose, rotation_from_rpy, vector
from t09_sim.scene.meshes import Mesh, Surface

Point = tuple[float, float, float]
Shape = Literal["box", "sphere", "cylinder"]  # a cylinder's axis is its z
ORIGIN: Point = (0.0, 0.0, 0.0)


def as_point(values: ArrayLike) -> Point:
    x, y, z = (vector(values).round(9) + 0.0).tolist()
    return x, y, z


def upright_extent(shape: Shape, size: Point, rotation: Array) -> Array:
    """The size of the box around a turned shape, along the axes of the frame that it is in."""
    if shape == "sphere":
        return vector(size)
    if shape == "cylinder":
        axis = np.abs(rotation[:, 2])
        return size[2] * axis + size[0] * np.sqrt((1 - axis**2).clip(min=0))
    return np.abs(rotation) @ vector(size)


def outline_points(around: int, latitudes: Iterable[int]) -> dict[str, Array]:
    """On each shape of size 2: so many round a circle, and on a sphere at those degrees."""
    turns = np.linspace(0, 2 * np.pi, around, endpoint=False)
    circle, ups = np.column_stack([np.cos(turns), np.sin(turns)]), np.radians(list(latitudes))
    return {
        "box": vector(list(product((-1, 1), repeat=3))),
        "cylinder": vector([(*point, end) for point in circle for end in (-1, 1)]),
        "sphere": vector([(*np.cos(up) * point, np.sin(up)) for point in circle for up in ups]),
    }


@dataclass(frozen=True)
class Part:
    """One shape of an entity that has several."""

    shape: Shape
    size: Point  # its whole extent along its own axes
    position: Point = ORIGIN  # of its centre
    color: Point | None = None  # by default, its entity's
    rpy: Point = ORIGIN  # about the fixed x, then y, then z axis
    solid: bool = True
    visible: bool = True
    mesh: Mesh | None = None  # takes the place of a box
    name: str = ""  # for contacts, which otherwise give its number

    @cached_property
    def pose(self) -> Pose:
        return Pose.from_rotation(self.position, rotation_from_rpy(self.rpy))

    @property
    def surfaces(self) -> list[Surface]:
        """Its mesh at its size, in its own frame."""
        unit = self.mesh.surfaces if self.mesh else []
        return [replace(surface, vertices=surface.vertices * self.size) for surface in unit]


@dataclass(frozen=True)
class Joint:
    """Holds an entity on a hinge or a slide. At position 0 the entity is where it was put.

    For a slide, the units are m and N; for a hinge, rad and N m.
    """

    kind: Literal["hinge", "slide"]
    axis: Point
    limits: tuple[float, float] | None = None
    anchor: Point = ORIGIN  # a point on a hinge's axis
    friction: float = 0.0  # what it takes to move it at all
    damping: float = 0.0  # for each unit of speed
    stiffness: float = 0.0  # of a spring, for each unit of distance from `rest`
    rest: float = 0.0
    start: float = 0.0  # its position when an episode begins

    @property
    def direction(self) -> Array:
        return vector(self.axis) / math.hypot(*self.axis)


def bounds_of(parts: Iterable[Part]) -> tuple[Array, Array]:
    """The lowest and the highest corner of the box around them."""
    corners = []
    for part in parts:
        half = upright_extent(part.shape, part.size, part.pose.rotation) / 2
        corners += [part.position - half, part.position + half]
    return np.min(corners, axis=0), np.max(corners, axis=0)
