"""Finding the ball in an image, without the product's own vision code."""

import numpy as np

COLORS = {
    "red": (1, 0, 0),
    "green": (0, 1, 0),
    "blue": (0, 0, 1),
    "yellow": (1, 1, 0),
    "purple": (1, 0, 1),
}


def color_mask(image, color):
    strong = np.array(COLORS[color], bool)
    pixels = image.astype(float)
    return pixels[..., strong].min(axis=-1) > 2.2 * pixels[..., ~strong].max(axis=-1) + 12


def centroid(image, color):
    rows, columns = np.nonzero(color_mask(image, color))
    assert len(rows) > 10, f"nothing {color} is in view"
    return np.array([columns.mean(), rows.mean()])


def rotate(xyzw, point):
    axis, scalar = np.array(xyzw[:3]), xyzw[3]
    return point + 2 * np.cross(axis, np.cross(axis, point) + scalar * np.array(point))


def pixel_error(image, color, intrinsics, point_in_camera):
    projected = np.reshape(intrinsics, (3, 3)) @ point_in_camera
    return float(np.linalg.norm(projected[:2] / projected[2] - centroid(image, color)))
