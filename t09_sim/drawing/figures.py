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
        self._centers, self._halves = (low + high) / 2, (high - low) / 2
        self._errors = np.full((len(pieces), max(len(it.errors) for it in pieces)), np.inf)
        for row, piece in zip(self._errors, pieces, strict=True):
            row[: len(piece.errors)] = piece.errors
        self.poses = np.tile(np.eye(3, 4, dtype=np.float32), (len(pieces), 1, 1))

    def place(self, poses: Mapping[str, Array]) -> None:
        """By owner, each as 3 x 4."""
        for row, piece in zip(self.poses, self.pieces, strict=True):
            if piece.owner:
                row[:] = poses[piece.owner]

    def choose(self, view: View) -> list[tuple[int, int]]:
        """Those whose box reaches into the view, each with its coarsest level that looks right."""
        axes, origins = self.poses[:, :, :3], self.poses[:, :, 3]
        normals = view.planes[:, :3] @ axes  # in each piece's frame
        offsets = origins @ view.planes[:, :3].T + view.planes[:, 3]
        reach = normals @ self._centers[..., None] + np.abs(normals) @ self._halves[..., None]
        shown = np.flatnonzero((reach[..., 0] + offsets).min(axis=1) >= 0)
        eyes = ((view.optical.position - origins)[:, None] @ axes)[:, 0]
        gaps = (np.abs(eyes - self._centers) - self._halves).clip(min=0)
        allowed = _UNSEEN / view.focal_length * np.sqrt(np.square(gaps).sum(axis=1))
        levels = (self._errors[:, 1:] <= allowed[:, None]).sum(axis=1)
        return list(zip(shown.tolist(), levels[shown].tolist(), strict=True))
