"""Shadows on the floor and on table tops, as the flattened outlines of what casts them.

Shadow maps would draw the whole scene once more for each picture, which a CPU cannot afford.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

import cv2
import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.drawing.pieces import Piece
from t09_sim.drawing.triangles import POSITION
from t09_sim.scene.entities import FLOOR, TRIM, WALL, Entity
from t09_sim.scene.parts import outline_points
from t09_sim.scene.scene import Scene

_LIFT = 0.0015  # m above the surface, and so above what is painted on it
_DIRECTIONS = vector([each for each in product((-1, 0, 1), repeat=3) if any(each)])
_UNIT_POINTS = outline_points(16, range(-75, 76, 30))
Hull = tuple[str, Array]  # its owner, and the points that span it in that one's frame


class _Hulls:
    """Convex solids, as one array."""

    def __init__(self, hulls: Sequence[Hull]) -> None:
        self.owners = [owner for owner, _ in hulls]
        counts = [len(points) for _, points in hulls]
        self._starts, self._counts = np.cumsum([0, *counts]), counts
        self.points = np.concatenate([np.empty((0, 3)), *(points for _, points in hulls)])

    def move(self, poses: Mapping[str, Array]) -> Array:
        each = np.repeat([poses[owner] for owner in self.owners], self._counts, axis=0)
        return np.asarray(np.einsum("nij,nj->ni", each[:, :, :3], self.points) + each[:, :, 3])

    def flatten(self, points: Array, surface: Entity, light: Array) -> Iterator[Array]:
        """The triangles of each shadow that falls on the surface."""
        if not self.owners:
            return
        middle, axes = vector(surface.surface), surface.pose.rotation[:2, :2]
        heights = points[:, 2:] - middle[2]
        fallen = points[:, :2] - heights.clip(min=0) * light[:2] / min(light[2], -0.1)
        flat = ((fallen - middle[:2]) @ axes).astype(np.float32)
        half, starts = vector(surface.size[:2]) / 2, self._starts
        low, high = np.minimum.reduceat(flat, starts[:-1]), np.maximum.reduceat(flat, starts[:-1])
        is_above = np.maximum.reduceat(heights[:, 0], starts[:-1]) > _LIFT
        falls_on_it = is_above & ((low < half) & (high > -half)).all(axis=1)
        overhangs = ((low < -half) | (high > half)).any(axis=1)
        edge = (half * [[-1, -1], [1, -1], [1, 1], [-1, 1]]).astype(np.float32)
        fans = []
        for index in np.flatnonzero(falls_on_it).tolist():
            outline = cv2.convexHull(flat[starts[index] : starts[index + 1]])
            if overhangs[index]:
                _, cut = cv2.intersectConvexConvex(outline, edge)
                if cut is None:
                    continue
                outline = cv2.convexHull(cut)
            fans.append(outline[_fan(len(outline)), 0])
        if fans:
            corners = np.concatenate(fans) @ axes.T + middle[:2]
            yield np.column_stack([corners, np.full(len(corners), middle[2] + _LIFT)])


class ShadowCaster:
    """For one scene."""

    def __init__(self, scene: Scene, robot: Sequence[Piece]) -> None:
        self._light = vector(scene.light.direction)
        self._surfaces = [
            it for it in scene.entities if it.texture and it.part_of != WALL and not it.is_tilted
        ]
        self._robot = _Hulls([(piece.owner, _link_extremes(piece)) for piece in robot])
        hulls = [hull for entity in scene.entities for hull in _list_hulls(entity)]
        self._moving = _Hulls([hull for hull in hulls if hull[0]])
        fixed = _Hulls([hull for hull in hulls if not hull[0]])
        self._lasting = self._cast(fixed, fixed.points)

    def cast(self, links: Mapping[str, Array], things: Mapping[str, Array]) -> Array:
        """The corners of all triangles, from the poses of what moves."""
        shadows = [np.empty((0, 3)), *self._lasting]
        for hulls, poses in ((self._robot, links), (self._moving, things)):
            if hulls.owners:
                shadows += self._cast(hulls, hulls.move(poses))
        return np.concatenate(shadows)

    def _cast(self, hulls: _Hulls, points: Array) -> list[Array]:
        return [it for top in self._surfaces for it in hulls.flatten(points, top, self._light)]


def _list_hulls(entity: Entity) -> Iterator[Hull]:
    if not entity.parts and (not entity.solid or entity.part_of in (FLOOR, WALL, TRIM)):
        return
    for part in (each for each in entity.all_parts if each.visible):
        meshes = [_extremes(surface.vertices) for surface in part.surfaces]
        for own in meshes or [_UNIT_POINTS[part.shape] * part.size / 2]:
            points = part.pose.apply_to_all(own)
            if entity.is_moving:
                yield entity.name, points
            else:
                yield "", entity.pose.apply_to_all(points)


@cache
def _link_extremes(piece: Piece) -> Array:
    return _extremes(vector(piece.levels[0].corners[:, POSITION]))


def _extremes(points: Array) -> Array:
    return np.asarray(points[np.unique((points @ _DIRECTIONS.T).argmax(axis=0))])


@cache
def _fan(count: int) -> Array:
    """The corners of a convex outline's triangles."""
    return np.array([it for last in range(2, count) for it in (0, last - 1, last)], int)
