"""Where pieces are, and which of them a view needs, at what level of detail."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.drawing.pieces import Piece
from t09_sim.drawing.triangles import POSITION

NEAR, FAR = 0.01, 15.0
_UNSEEN = 0.35  # pixels by which a coarser level may be off


@dataclass(frozen=True, eq=False)
class View:
    """A pinhole's. `fovy` is from top to bottom, rad."""

    optical: Pose
    fovy: float
    width: int
    height: int
    aspect: float = 0.0  # of the view; by default that of its pixels' numbers

    @property
    def focal_length(self) -> float:
        return self.height / 2 / math.tan(self.fovy / 2)

    @cached_property
    def projection(self) -> Array:
        """From the world to OpenGL's cube, with a depth of 1 at `NEAR` and 0 at `FAR`."""
        to_camera = np.eye(4)
        to_camera[:3, :3] = self.optical.rotation.T
        to_camera[:3, 3] = -to_camera[:3, :3] @ self.optical.position
        zoom, slope = 1 / math.tan(self.fovy / 2), NEAR / (FAR - NEAR)
        lens = [
            [zoom / (self.aspect or self.width / self.height), 0, 0, 0],
            [0, -zoom, 0, 0],
            [0, 0, -slope, slope * FAR],
            [0, 0, 1, 0],
        ]
        return vector(lens) @ to_camera

    @cached_property
    def planes(self) -> Array:
        """A point is in view if each row times (x, y, z, 1) is positive."""
        x, y, depth, distance = self.projection
        return np.array([distance - x, distance + x, distance - y, distance + y, distance - depth])


class Figures:
    """Pieces, each with the box around it."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        points = [piece.levels[0].corners[:, POSITION] for piece in pieces]
        low, high = (
            vector([it.min(axis=0) for it in points]),
            vector([it.max(axis=0) for it in points]),
        )
        self._centers, self._halves = (low + high) / 2, (high - low).T / 2
        self._errors = np.full((len(pieces), max(len(it.errors) for it in pieces)), np.inf)
        for row, piece in zip(self._errors, pieces, strict=True):
            row[: len(piece.errors)] = piece.errors
        self.poses = np.tile(np.eye(3, 4, dtype=np.float32), (len(pieces), 1, 1))
        self._owned = [index for index, piece in enumerate(pieces) if piece.owner]
        self._owners = [pieces[index].owner for index in self._owned]

    def place(self, poses: Mapping[str, Array]) -> None:
        """By owner, each as 3 x 4."""
        if self._owners:
            self.poses[self._owned] = [poses[owner] for owner in self._owners]
        # Each box's own axes as rows, so that one product serves all boxes.
        rotations = vector(self.poses[:, :, :3])
        self._middles = (rotations @ self._centers[..., None])[..., 0] + self.poses[:, :, 3]
        self._axes = rotations.transpose(2, 0, 1).copy()  # by axis, then box
        self._middles_along = (self._axes * self._middles).sum(axis=2)

    def choose(self, view: View) -> list[tuple[int, int]]:
        """Those whose box reaches into the view, each with its coarsest level that looks right."""
        normals, offsets = view.planes[:, :3].T, view.planes[:, 3]
        reach = (np.abs(self._axes @ normals) * self._halves[..., None]).sum(axis=0)
        shown = np.flatnonzero((self._middles @ normals + reach + offsets).min(axis=1) >= 0)
        eyes = self._axes @ view.optical.position - self._middles_along
        gaps = np.maximum(np.abs(eyes) - self._halves, 0)
        allowed = _UNSEEN / view.focal_length * np.sqrt(np.square(gaps).sum(axis=0))
        levels = (self._errors[:, 1:] <= allowed[:, None]).sum(axis=1)
        return list(zip(shown.tolist(), levels[shown].tolist(), strict=True))
