"""The exact form of an entity, as convex solids: for rays, heights and overlaps."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.scene.parts import Part, outline_points

_POINTS_OF_EDGE_2 = outline_points(24, range(-90, 91, 15))
_TOUCHING = 0.001  # m


class Solids:
    """Of one entity. Each method takes that entity's pose, and works in the world frame."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._corners = [points for part in parts for points in _list_corners(part)]
        hulls = [ConvexHull(points) for points in self._corners]
        # A point is inside a solid if each of its planes times (x, y, z, 1) is negative.
        planes = [np.unique(hull.equations.round(9), axis=0) for hull in hulls]
        self._planes = np.concatenate(planes)
        self._starts = np.cumsum([0, *map(len, planes[:-1])])
        self._all_corners = np.concatenate(self._corners)

    def heights(self, pose: Pose) -> tuple[float, float]:
        """Of its lowest and its highest point."""
        heights = self._all_corners @ pose.rotation[2] + pose.position[2]
        return float(heights.min()), float(heights.max())

    def corners(self, pose: Pose) -> list[Array]:
        """Of each solid."""
        return [corners @ pose.rotation.T + pose.position for corners in self._corners]

    def cast_ray(self, pose: Pose, start: ArrayLike, direction: ArrayLike) -> float:
        """How far the ray gets before it meets a solid: 0 from within one, and inf past all."""
        normals = self._planes[:, :3]
        outside_by = normals @ pose.to_local(start) + self._planes[:, 3]
        rates = normals @ (vector(direction) @ pose.rotation)
        crossings = -outside_by / np.where(np.abs(rates) < 1e-12, 1e-12, rates)
        enters = np.maximum.reduceat(np.where(rates <= -1e-12, crossings, 0), self._starts)
        leaves = np.minimum.reduceat(np.where(rates > -1e-12, crossings, np.inf), self._starts)
        enters = enters.clip(min=0)
        return float(np.where(enters <= leaves, enters, np.inf).min())

    def overlaps(self, pose: Pose, other: "Solids", other_pose: Pose) -> bool:
        """Whether they are more than a millimetre inside each other."""
        for ours, theirs in product(self._place(pose), other._place(other_pose)):
            (low, high, planes), (other_low, other_high, other_planes) = ours, theirs
            shared = np.minimum(high, other_high) - np.maximum(low, other_low)
            if shared.min() > _TOUCHING and _widest_sphere(planes, other_planes) > _TOUCHING:
                return True
        return False

    def _place(self, pose: Pose) -> Iterator[tuple[Array, Array, Array]]:
        """Each solid's lowest and highest corner, and its planes."""
        normals = self._planes[:, :3] @ pose.rotation.T
        planes = np.column_stack([normals, self._planes[:, 3] - normals @ pose.position])
        for placed, own in zip(self.corners(pose), np.split(planes, self._starts[1:]), strict=True):
            yield placed.min(axis=0), placed.max(axis=0), own


def list_volumes(part: Part) -> list[float]:
    """Of each of its convex solids, m^3."""
    return [float(ConvexHull(points).volume) for points in _list_corners(part)]


def _list_corners(part: Part) -> Iterator[Array]:
    clouds = [surface.vertices for surface in part.surfaces]
    for points in clouds or [_POINTS_OF_EDGE_2[part.shape] * part.size / 2]:
        yield points @ part.pose.rotation.T + part.position


def _widest_sphere(*solids: Array) -> float:
    """The diameter of the largest sphere within all of them; negative if they are apart."""
    from scipy.optimize import linprog  # slow to import

    planes = np.concatenate(solids)
    reaches = np.column_stack([planes[:, :3], np.ones(len(planes))])
    found = linprog([0, 0, 0, -1], A_ub=reaches, b_ub=-planes[:, 3], bounds=(None, None))
    return 2 * float(found.x[3])
