"""Finds a button of `press_button` in the head camera's image."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

HEIGHT, DIAMETER = 0.88, 0.08  # m
_TORSO = np.array([0, 0, 0.8])  # from the floor between the ankles
_CAMERA, _LOOKS_DOWN = np.array([0.075, 0, 0.43]), Rotation.from_euler("y", 0.7)  # on the torso
_HUES = {"red": 0, "orange": 28, "yellow": 56, "green": 120, "turquoise": 177, "blue": 222}
_HUES |= {"purple": 280, "pink": 328}
COLORS = (*_HUES, "black", "white")


def find_button(image, intrinsics, tilt, color):
    """How far ahead and to the left its middle is. `tilt` is the torso's roll and pitch."""
    torso = Rotation.from_euler("xy", tilt)
    camera = _TORSO + torso.apply(_CAMERA)
    mask = cv2.morphologyEx(np.uint8(_has_color(image, color)), cv2.MORPH_OPEN, np.ones((7, 7)))
    _, _, boxes, centers = cv2.connectedComponentsWithStats(mask)
    found = []
    for (*_, width, height, area), center in zip(boxes[1:], centers[1:], strict=True):
        right, down, _ = np.linalg.solve(intrinsics, [*center, 1])
        ray = (torso * _LOOKS_DOWN).apply([1, -right, -down])
        depth = (HEIGHT - camera[2]) / min(ray[2], -1e-6)
        size_error = abs(width * depth / intrinsics[0, 0] - DIAMETER)
        is_round = 0.65 < area / (width * height) < 0.9 and 0.6 < height / width < 1.3
        if is_round and size_error < 0.04:
            found.append((size_error, *(camera + depth * ray)[:2]))
    return np.array(min(found)[1:]) if found else None


def _has_color(image, color):
    smooth = np.float32(cv2.blur(image, (3, 3))) / 255
    hue, saturation, value = cv2.split(cv2.cvtColor(smooth, cv2.COLOR_RGB2HSV))
    if color == "black":
        return value < 0.16
    if color == "white":
        return (saturation < 0.07) & (value > 0.7)
    off = abs((hue - _HUES[color] + 180) % 360 - 180)
    return (off < 14 + 8 * (color == "green")) & (saturation > 0.28) & (value > 0.25)
