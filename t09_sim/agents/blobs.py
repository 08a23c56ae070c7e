"""Patches of one colour in a noisy image."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array, Pixels, vector

NAMED_COLORS = ("red", "yellow", "green", "blue", "purple")
WOOD, BOX = "wood", "teal"
# The range of hue in degrees, and the least saturation. Shade changes neither, only the value.
_COLORS = {
    "red": (-16, 12, 0.62),
    "yellow": (45, 72, 0.62),
    "green": (100, 150, 0.55),
    "blue": (208, 248, 0.6),
    "purple": (265, 305, 0.55),
    BOX: (168, 198, 0.45),
    WOOD: (18, 38, 0.3),
}
_DARKEST = 0.13  # below this value, noise decides the hue
_FEWEST_PIXELS = 12


@dataclass(frozen=True, eq=False)
class Blob:
    """A connected patch of pixels."""

    pixels: Array  # N x 2: column, row
    touches_border: bool

    @property
    def area(self) -> int:
        return len(self.pixels)


def color_masks(image: Pixels, colors: Iterable[str] = _COLORS) -> dict[str, NDArray[np.bool_]]:
    hsv = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    hue, saturation, value = cv2.split(hsv)
    masks, saturation = {}, saturation * (value >= _DARKEST)
    for color in colors:
        first, last, least_saturation = _COLORS[color]
        in_range = ((hue >= first) & (hue <= last)) | (hue >= first + 360)
        masks[color] = in_range & (saturation >= least_saturation)
    return masks


def find_blobs(image: Pixels, color: str) -> list[Blob]:
    return split_blobs(color_masks(image, [color])[color])


def split_blobs(matches: NDArray[np.bool_]) -> list[Blob]:
    """The largest first."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(matches.astype(np.uint8))
    height, width = matches.shape
    blobs = []
    for label in range(1, count):
        left, top, wide, tall, area = stats[label]
        if area >= _FEWEST_PIXELS:
            rows, columns = np.nonzero(labels[top : top + tall, left : left + wide] == label)
            touches = left == 0 or top == 0 or left + wide == width or top + tall == height
            blobs.append(Blob(vector(np.column_stack([columns + left, rows + top])), bool(touches)))
    return sorted(blobs, key=lambda blob: -blob.area)
