"""Where there is room to walk. Metres, in the world frame."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from t09_sim.common.geometry import Array, norm, vector

CELL = 0.05
ROOM_TO_PASS = 0.45  # around the pelvis, for the arms and a walk's sway
_LOOSE_BONUS = 0.07  # only the feet have to clear a thing on the floor


def floor_cells(room: Array) -> Array:
    """x and y of each cell's middle, in a room of that size around the origin."""
    x, y = (np.arange(CELL / 2 - edge / 2, edge / 2, CELL) for edge in room[:2])
    return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)


class FloorMap:
    """How much room there is at each place, and ways that keep to it."""

    def __init__(
        self,
        cells: Array,
        blocked: NDArray[np.bool_],
        loose: Iterable[Array],
        needed: float = ROOM_TO_PASS,
    ) -> None:
        self._needed = needed
        self._cells, self._blocked, self._loose = cells, blocked, list(loose)
        free = np.pad(~blocked, 1).astype(np.uint8)
        self._from_fixed = CELL * (cv2.distanceTransform(free, cv2.DIST_L2, 0)[1:-1, 1:-1] - 0.5)

    def adding(self, loose: Array) -> "FloorMap":
        return FloorMap(self._cells, self._blocked, [*self._loose, loose], self._needed)

    @cached_property
    def _room(self) -> Array:
        gaps = [
            np.linalg.norm(self._cells - each[:2], axis=-1) + _LOOSE_BONUS for each in self._loose
        ]
        return np.min([self._from_fixed, *gaps], axis=0)

    def room_at(self, points: Array) -> Array:
        return self._room[self._index(points)]

    def room_along(self, start: Array, end: Array) -> float:
        steps = 2 + int(norm(end[:2] - start[:2]) / CELL)
        return float(self.room_at(np.linspace(start[:2], end[:2], steps)).min())

    def next_waypoint(self, start: Array, goal: Array) -> Array:
        """The farthest point of a good way to `goal` that can be reached in a straight line."""
        tightest = min(self._needed, *self.room_at(vector([start[:2], goal[:2]])))
        if self.room_along(start, goal) >= tightest - CELL / 2:
            return goal
        way = self._find_way(start, goal)
        needed = np.minimum.accumulate(self.room_at(way).clip(max=self._needed)) - CELL / 2
        straight = [
            at for at, point in enumerate(way) if self.room_along(start, point) >= needed[at]
        ]
        farthest = max([*straight, min(5, len(way) - 1)])
        return goal if farthest == len(way) - 1 else vector([*way[farthest], 0])

    def _find_way(self, start: Array, goal: Array) -> Array:
        cost = 1 + 1000 * (self._needed + 0.1 - self._room).clip(min=0) ** 3 + 500 * self._blocked
        numbers = np.arange(cost.size).reshape(cost.shape)
        left, right, whole = slice(None, -1), slice(1, None), slice(None)
        edges = [
            (
                numbers[one].ravel(),
                numbers[other].ravel(),
                length * (cost[one] + cost[other]).ravel(),
            )
            for one, other, length in (
                ((left, whole), (right, whole), 1.0),
                ((whole, left), (whole, right), 1.0),
                ((left, left), (right, right), 2**0.5),
                ((left, right), (right, left), 2**0.5),
            )
        ]
        sources, targets, weights = map(np.concatenate, zip(*edges, strict=True))
        graph = coo_array((weights, (sources, targets)), (cost.size, cost.size)).tocsr()
        way, last = [numbers[self._index(start)]], numbers[self._index(goal)]
        _, towards = csgraph.dijkstra(graph, False, last, return_predecessors=True)
        while way[-1] != last:
            way.append(towards[way[-1]])
        return self._cells.reshape(-1, 2)[way]

    def _index(self, points: Array) -> tuple[NDArray[np.int_], ...]:
        at = np.rint((points[..., :2] - self._cells[0, 0]) / CELL).astype(int)
        return tuple(np.moveaxis(at.clip(0, np.subtract(self._blocked.shape, 1)), -1, 0))
