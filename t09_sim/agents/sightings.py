"""From a patch of colour to a thing on the floor or a square on the table.

There is no depth image, but whatever lies on a level surface is where its rays meet that surface.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from t09_sim.agents.blobs import Blob
from t09_sim.agents.world import Thing
from t09_sim.client import CameraView
from t09_sim.common.geometry import Array, norm, vector

# Half a shape's height, over the radius of a ball with a silhouette as large.
_HALF_HEIGHT = {"ball": 1.0, "cube": 0.69, "can": 0.86}
_WIDEST_THING = 0.085  # m from its middle; what would be wider on the floor is a square
_ROUND, _SQUARE_TOP = 0.885, 0.88  # shares of the enclosing circle, and rectangle
_FEW_PIXELS, _FAR = 40, 1.8  # beyond which, m, a cube cannot be told from a can


@dataclass(frozen=True, eq=False)
class ThingSighting:
    """One look at a thing on the floor."""

    color: str
    noun: str
    thing: Thing
    area: int  # pixels
    distance: float

    def could_be(self, noun: str) -> bool:
        is_unsure = self.distance > _FAR and "ball" not in (noun, self.noun)
        return self.noun == noun or is_unsure or self.area < _FEW_PIXELS


class SquareSighting:
    """One look at a square, whose place and size depend on the table's height."""

    def __init__(self, color: str, view: CameraView, blob: Blob) -> None:
        self.color, self.area, self._eye = color, blob.area, view.pose.position
        below = view.on_plane(_outline(blob.pixels), self._eye[2] - 1) - self._eye
        middle, self._edges, degrees = cv2.minAreaRect(np.nan_to_num(below[:, :2]).astype("f"))
        self._middle, self.yaw = vector([*middle, -1]), math.radians(degrees)
        # With a corner hidden it keeps its outline. If more is hidden, that is not square.
        slack = 0.1 + 0.8 / math.sqrt(blob.area)
        self.is_whole = not blob.touches_border and min(self._edges) > (1 - slack) * max(
            self._edges
        )

    def center(self, height: float) -> Array:
        return self._eye + (self._eye[2] - height) * self._middle

    def edge(self, height: float) -> float:
        return float((self._eye[2] - height) * np.mean(self._edges))


def sight(
    color: str, view: CameraView, blob: Blob, noun: str | None
) -> ThingSighting | SquareSighting | None:
    """`noun` is the shape, if there is no doubt of it."""
    axis, spread = cone_of(view, blob)
    if axis[2] > -0.05:
        return None
    across = np.cross(axis, [0, 0, 1]) / max(norm(axis[:2]), 1e-9)
    offsets = view.rays(_outline(blob.pixels)) @ np.column_stack([across, np.cross(across, axis)])
    height = view.pose.position[2]
    if np.ptp(offsets[:, 0]) / 2 * height / -axis[2] > _WIDEST_THING:
        return SquareSighting(color, view, blob)
    if blob.touches_border:
        return None
    top = view.on_plane(_outline(_top_face(view, blob)), 0)[:, :2].astype("f")
    _, edges, degrees = cv2.minAreaRect(np.nan_to_num(top))
    roundness = (spread / cv2.minEnclosingCircle(offsets.astype("f"))[1]) ** 2
    squareness = cv2.contourArea(np.nan_to_num(top)) / max(edges[0] * edges[1], 1e-12)
    if noun is None:
        is_round = roundness > _ROUND - 0.45 / math.sqrt(blob.area)
        noun = "ball" if is_round else "cube" if squareness > _SQUARE_TOP else "can"
    # Its centre is as high above the floor as its size makes it.
    half = _HALF_HEIGHT[noun] * spread
    distance = height / (half - axis[2])
    size, yaw = 2 * half * distance, math.radians(degrees) if noun == "cube" else None
    thing = Thing(view.pose.position + distance * axis, size, size, yaw)
    return ThingSighting(color, noun, thing, blob.area, distance)


def cone_of(view: CameraView, blob: Blob) -> tuple[Array, float]:
    """The direction of a blob's middle, and the sine of the half angle of a cone as large."""
    # Off the image's centre a sphere shows as an ellipse, whose middle is not the sphere's. The
    # rays form a round cone, though: average them, each weighted by its solid angle.
    rays = view.rays(blob.pixels)
    solid_angles = (rays @ view.pose.rotation[:, 2]) ** 3 / view.K[0, 0] ** 2
    axis, cosine = solid_angles @ rays, 1 - solid_angles.sum() / math.tau
    return axis / norm(axis), math.sqrt(1 - min(cosine**2, 1))


def _top_face(view: CameraView, blob: Blob) -> Array:
    """The pixels that are as bright as the upper ones, which show a cube's or a can's top."""
    columns, rows = blob.pixels.astype(int).T
    values = view.image[rows, columns].max(axis=1).astype(float)
    upper = np.median(values[rows <= np.quantile(rows, 0.2)])
    mask = np.zeros((np.ptp(rows) + 3, np.ptp(columns) + 3), np.uint8)
    inside = rows - rows.min() + 1, columns - columns.min() + 1
    mask[inside] = np.abs(values - upper) < 0.05 * upper
    is_top = cv2.medianBlur(mask, 3)[inside] > 0
    return blob.pixels[is_top] if is_top.sum() > 3 else blob.pixels


def _outline(pixels: Array) -> Array:
    """The convex hull, as far out as the true edge lies beyond the outer pixels' middles."""
    hull = cv2.convexHull(pixels.astype("f"))[:, 0]
    corners = hull[:, None] + 0.25 * vector([(1, 0), (0, 1), (-1, 0), (0, -1)])
    return vector(cv2.convexHull(corners.reshape(-1, 2).astype("f"))[:, 0])
