"""What the head camera has shown so far: things, squares, the table and the boxes."""

from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from t09_sim.agents.blobs import BOX, NAMED_COLORS, WOOD, color_masks, split_blobs
from t09_sim.agents.reading import Brief
from t09_sim.agents.sightings import SquareSighting, ThingSighting, sight
from t09_sim.agents.world import Outline
from t09_sim.client import CameraView
from t09_sim.common.geometry import Array, norm, rotation_z, vector
from t09_sim.scene.floor_map import CELL, floor_cells

_HEIGHTS = np.arange(0.4, 1.0, 0.005)  # m: what a table may have
_USUAL_HEIGHT = 0.7
_DEEPEST_BOX = 0.75  # m: what a box hides beyond that is taken to be free
_SURE = 250  # pixels


class Survey:
    """Puts the looks together. Of two looks at the same place, the nearer one counts."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self.cells = brief, floor_cells(brief.room)
        self.things: list[ThingSighting] = []
        self._squares: list[SquareSighting] = []
        self._wood: list[tuple[CameraView, NDArray[np.bool_]]] = []
        self.boxes = np.zeros(self.cells.shape[:2], bool)
        self._box_seen_from = np.full(self.boxes.shape, np.inf)
        self.table_height = brief.table_height or _USUAL_HEIGHT

    def add(self, view: CameraView, *, with_things: bool) -> None:
        brief, masks = self._brief, color_masks(view.image)
        colors = NAMED_COLORS if brief.has_others else (brief.thing.color, brief.square.color)
        for color in filter(None, colors):
            for blob in split_blobs(masks[color]):
                seen = sight(color, view, blob, None if brief.has_others else brief.thing.noun)
                if isinstance(seen, SquareSighting):
                    self._add_square(seen)
                elif seen and with_things and (brief.has_others or color == brief.thing.color):
                    self._add_thing(seen)
        self._wood.append((view, masks[WOOD]))
        self._add_boxes(view, masks[BOX])

    def squares(self) -> list[SquareSighting]:
        """The best look at each."""
        best: list[SquareSighting] = []
        for seen in sorted(self._squares, key=lambda each: (not each.is_whole, -each.area)):
            rivals = (each for each in best if each.color == seen.color)
            if all(
                self._apart(seen, each, self.table_height) > 0.15 and seen.is_whole
                for each in rivals
            ):
                best.append(seen)
        return best

    def table(self, yaw: float | None = None) -> Outline | None:
        """With `yaw`, the outline has that heading."""
        points = np.dstack([self.cells, np.full(self.boxes.shape, self.table_height)])
        is_wood, nearest = np.zeros(self.boxes.shape, bool), np.full(self.boxes.shape, np.inf)
        for view, mask in self._wood:
            if mask.any():
                _take_nearer(is_wood, nearest, view, points, _look_up(view, points, mask))
        # The legs are wood too, but thin. Squares and hands leave holes.
        solid = cv2.morphologyEx(
            is_wood.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
        )
        joined = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        blobs = split_blobs(joined > 0)
        if not blobs:
            return None
        columns, rows = blobs[0].pixels.astype(int).T
        top = self.cells[rows, columns]
        if yaw is None:
            yaw = np.radians(cv2.minAreaRect(top.astype("f"))[2])
        axes = rotation_z(yaw)[:2, :2]
        low, high = np.quantile(top @ axes, [0.005, 0.995], axis=0)
        return Outline(
            vector([*axes @ (low + high) / 2, self.table_height]), high - low + CELL, yaw
        )

    def _add_thing(self, seen: ThingSighting) -> None:
        size, radius = seen.thing.height, self._brief.radius
        if not 0.03 < size < 0.13 or (np.abs(seen.thing.position[:2]) > self._brief.room / 2).any():
            return
        if radius and not self._brief.has_others and not 0.8 < size / radius / 2 < 1.2:
            return  # it is partly hidden, and its middle is not the ball's
        for at, known in enumerate(self.things):
            gap = norm(known.thing.position - seen.thing.position)
            if known.color == seen.color and (gap < 0.22 or not self._brief.has_others):
                is_hidden = known.area > _SURE / 2 and size < 0.85 * known.thing.height
                if (gap > 0.05 or seen.area > min(known.area, _SURE)) and not is_hidden:
                    self.things[at] = seen
                return
        self.things.append(seen)

    def _add_square(self, seen: SquareSighting) -> None:
        """Two looks at one square agree only at the table's true height."""
        self._squares.append(seen)
        if self._brief.table_height is None:
            whole = [each for each in self._squares if each.is_whole]
            pairs = [pair for pair in combinations(whole, 2) if pair[0].color == pair[1].color]
            doubt = 0.02 * np.abs(_HEIGHTS - _USUAL_HEIGHT)
            for one, other in pairs:
                low, high = (one.center(at) - other.center(at) for at in _HEIGHTS[[0, -1]])
                gaps = np.linalg.norm(np.linspace(low, high, len(_HEIGHTS)), axis=1)
                doubt += gaps.clip(max=0.2) * min(one.area, other.area, 2000) / 500
            self.table_height = float(_HEIGHTS[doubt.argmin()])

    def _add_boxes(self, view: CameraView, mask: NDArray[np.bool_]) -> None:
        points = np.dstack([self.cells, np.full(self.boxes.shape, 0.02)])
        away = (points - view.pose.position) * [1, 1, 0]
        nearer = points - _DEEPEST_BOX * away / np.linalg.norm(away, axis=-1, keepdims=True)
        here, before = _look_up(view, points, mask), _look_up(view, nearer, mask)
        here[(here > 0) & (before > 0)] = -1  # behind a box
        # A hand or the table can hide a box, but then the way there is not walked either.
        _take_nearer(self.boxes, self._box_seen_from, view, points, here)

    @staticmethod
    def _apart(one: SquareSighting, other: SquareSighting, height: float) -> float:
        return norm(one.center(height) - other.center(height))


def _look_up(view: CameraView, points: Array, mask: NDArray[np.bool_]) -> NDArray[np.int8]:
    """For each point, 1 or 0 as the mask has it, and -1 outside the image."""
    local = (points - view.pose.position) @ view.pose.rotation
    pixels = np.rint((local @ view.K.T)[..., :2] / local[..., 2:].clip(min=1e-3))
    is_inside = (local[..., 2] > 0) & ((pixels >= 0) & (pixels < mask.shape[::-1])).all(axis=-1)
    found = np.full(is_inside.shape, -1, np.int8)
    columns, rows = pixels[is_inside].astype(int).T
    found[is_inside] = mask[rows, columns]
    return found


def _take_nearer(
    labels: NDArray[np.bool_],
    seen_from: Array,
    view: CameraView,
    points: Array,
    new: NDArray[np.int8],
) -> None:
    # From too near, the robot's own arms hide much.
    distance = np.abs(np.linalg.norm(points - view.pose.position, axis=-1) - 1.4)
    is_better = (new >= 0) & (distance <= seen_from + 0.2 * (new > 0))
    labels[is_better], seen_from[is_better] = new[is_better] > 0, distance[is_better]
