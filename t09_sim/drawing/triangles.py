"""Triangles in the form that OpenGL draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.scene.parts import Shape

POSITION, NORMAL, COLOR, UV = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 11)
_SMOOTH = 0.8  # a face that is turned further from a corner's normal, as a cosine, keeps its own
_AROUND, _RINGS = 32, 20
_BOX_SIDES = [
    [0, 1, 3, 2],
    [4, 6, 7, 5],
    [0, 4, 5, 1],
    [2, 3, 7, 6],
    [0, 2, 6, 4],
    [1, 5, 7, 3],
]


@dataclass(frozen=True, eq=False)
class Triangles:
    """Anticlockwise from outside. Each row of `corners` has the four slices above."""

    corners: NDArray[np.float32]
    faces: NDArray[np.uint32]

    def painted(self, color: ArrayLike) -> "Triangles":
        corners = self.corners.copy()
        corners[:, COLOR] = color
        return Triangles(corners, self.faces)

    def placed(self, pose: Pose, scale: ArrayLike = 1.0) -> "Triangles":
        """`scale` must leave the normals as they are, as a shape's own size does."""
        corners, rotation = self.corners.copy(), pose.rotation
        corners[:, POSITION] = pose.apply_to_all(corners[:, POSITION] * vector(scale))
        corners[:, NORMAL] = corners[:, NORMAL] @ rotation.T
        return Triangles(corners, self.faces)

    def unlit(self) -> "Triangles":
        """A corner without a normal takes no light, and shows its own colour."""
        corners = self.corners.copy()
        corners[:, NORMAL] = 0
        return Triangles(corners, self.faces)

    def without_side(self, outwards: Array) -> "Triangles":
        is_kept = self.corners[self.faces[:, 0], NORMAL] @ outwards < _SMOOTH
        return Triangles(self.corners, self.faces[is_kept])


def join(parts: Sequence[Triangles]) -> Triangles:
    starts = np.cumsum([0, *(len(part.corners) for part in parts)])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=False)]
    corners = np.concatenate([part.corners for part in parts])
    return Triangles(corners, np.concatenate(faces).astype(np.uint32))


def shade(points: Array, faces: NDArray[Any], uv: Array | None = None) -> Triangles:
    """White, with normals that are smooth over a curve and sharp at an edge."""
    first, second, third = points[faces].transpose(1, 0, 2)
    weighted = np.repeat(np.cross(second - first, third - first), 3, axis=0)
    flat, owners = _unit(weighted), faces.ravel()

    def average(is_counted: NDArray[np.bool_]) -> Array:
        sums = [np.bincount(owners, axis * is_counted, len(points)) for axis in weighted.T]
        return _unit(np.column_stack(sums))[owners]

    def is_near(normals: Array) -> NDArray[np.bool_]:
        return np.asarray((normals * flat).sum(axis=1) > _SMOOTH)

    smooth = average(is_near(average(np.ones(len(owners), bool))))
    normals = np.where(is_near(smooth)[:, None], smooth, flat)
    # A point's corners are one, where their normals are all but the same.
    keys = owners.astype(np.int64) * 2**15 + (np.rint(normals * 8) + 8).astype(int) @ [1, 32, 1024]
    _, kept, indices = np.unique(keys, return_index=True, return_inverse=True)
    corners = np.ones((len(kept), UV.stop), np.float32)
    corners[:, POSITION], corners[:, NORMAL] = points[owners[kept]], normals[kept]
    if uv is not None:
        corners[:, UV] = uv[owners[kept]]
    return Triangles(corners, indices.reshape(-1, 3).astype(np.uint32))


def rectangle(length: float, width: float) -> Triangles:
    """It faces z, and has a picture's top towards y."""
    uv = vector([[0, 0], [1, 0], [1, 1], [0, 1]])
    points = np.column_stack([(uv - 0.5) * [length, width], np.zeros(4)])
    return shade(points, _split(np.array([[0, 1, 2, 3]])), uv)


@cache
def unit_shape(shape: Shape) -> Triangles:
    """Of size 1."""
    if shape == "box":
        return shade(vector(list(np.ndindex(2, 2, 2))) - 0.5, _split(np.array(_BOX_SIDES)))
    if shape == "sphere":
        angles = np.linspace(-np.pi / 2, np.pi / 2, _RINGS + 1)
        sphere = _turn(np.cos(angles) / 2, np.sin(angles) / 2)
        sphere.corners[:, NORMAL] = 2 * sphere.corners[:, POSITION]
        return sphere
    bottom, side, top = ([0, 0.5], [-0.5, -0.5]), ([0.5, 0.5], [-0.5, 0.5]), ([0.5, 0], [0.5, 0.5])
    return join([_turn(vector(radii), vector(heights)) for radii, heights in (bottom, side, top)])


def _turn(radii: Array, heights: Array) -> Triangles:
    """The surface that a line sweeps round z."""
    angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)
    x, y = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
    points = np.column_stack([x.ravel(), y.ravel(), np.repeat(heights, _AROUND)])
    here = np.arange(len(points)).reshape(-1, _AROUND)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=-1)
    return shade(points, _split(quads.reshape(-1, 4)))


def _split(quads: NDArray[Any]) -> NDArray[Any]:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30))
