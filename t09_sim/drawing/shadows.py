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
    """Convex solids, as one array: by solid, then x, y, z and 1, then point."""

    def __init__(self, hulls: Sequence[Hull]) -> None:
        self.owners = [owner for owner, _ in hulls]
        most = max((len(points) for _, points in hulls), default=1)
        self.points = np.ones((len(hulls), 4, most))
        for row, (_, points) in zip(self.points, hulls, strict=True):
            row[:3] = np.resize(points, (most, 3)).T  # a repeated point changes no outline

    def move(self, poses: Mapping[str, Array]) -> Array:
        return np.array([poses[owner] for owner in self.owners]) @ self.points


class _Surface:
    """A level rectangle on which shadows fall."""

    def __init__(self, entity: Entity, light: Array) -> None:
        self._middle, self._axes = vector(entity.surface), entity.pose.rotation[:2, :2]
        self._slant = light[:2, None] / min(light[2], -0.1)
        self._half = vector(entity.size[:2]) / 2
        self._edge = (self._half * [[-1, -1], [1, -1], [1, 1], [-1, 1]]).astype(np.float32)

    def catch(self, points: Array) -> Iterator[Array]:
        """The triangles of the shadows that those solids cast on it."""
        middle, half = self._middle, self._half
        points = points[points[:, 2].max(axis=1) > middle[2] + _LIFT, :3] - middle[:, None]
        flat = self._axes.T @ (points[:, :2] - np.maximum(points[:, 2:], 0) * self._slant)
        low, high = flat.min(axis=2), flat.max(axis=2)
        falls_on_it = ((low < half) & (high > -half)).all(axis=1)
        if not falls_on_it.any():
            return
        overhangs = ((low < -half) | (high > half)).any(axis=1)[falls_on_it]
        shadows = np.ascontiguousarray(flat[falls_on_it].transpose(0, 2, 1), np.float32)
        fans = []
        for shadow, is_cut in zip(shadows, overhangs.tolist(), strict=True):
            outline = cv2.convexHull(shadow)
            if is_cut:
                _, cut = cv2.intersectConvexConvex(outline, self._edge)
                if cut is None:
                    continue
                outline = cv2.convexHull(cut)
            fans.append(outline.take(_fan(len(outline)), axis=0))
        if fans:
            corners = np.concatenate(fans)[:, 0] @ self._axes.T + middle[:2]
            yield np.column_stack([corners, np.full(len(corners), middle[2] + _LIFT)])


class ShadowCaster:
    """For one scene."""

    def __init__(self, scene: Scene, robot: Sequence[Piece]) -> None:
        self._surfaces = [
            _Surface(it, vector(scene.light.direction))
            for it in scene.entities
            if it.texture and it.part_of != WALL and not it.is_tilted
        ]
        self._robot = _Hulls([(piece.owner, _link_extremes(piece)) for piece in robot])
        hulls = [hull for entity in scene.entities for hull in _list_hulls(entity)]
        self._moving = _Hulls([hull for hull in hulls if hull[0]])
        self._lasting = self._cast(_Hulls([hull for hull in hulls if not hull[0]]).points)

    def cast(self, links: Mapping[str, Array], things: Mapping[str, Array]) -> Array:
        """The corners of all triangles, from the poses of what moves."""
        shadows = [np.empty((0, 3)), *self._lasting]
        for hulls, poses in ((self._robot, links), (self._moving, things)):
            if hulls.owners:
                shadows += self._cast(hulls.move(poses))
        return np.concatenate(shadows)

    def _cast(self, points: Array) -> list[Array]:
        return [triangles for surface in self._surfaces for triangles in surface.catch(points)]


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
