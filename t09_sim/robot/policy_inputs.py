"""What a learned policy is shown: the same in Gymnasium, in a dataset and on a policy server."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from t09_sim.common.geometry import Pixels
from t09_sim.robot.reports import RobotState

STATE_KEY, IMAGE_PREFIX = "observation.state", "observation.images."
USUAL_IMAGE_SIZE = 224


def fit_image(image: Pixels, size: int) -> Pixels:
    """Scaled into a square of `size`, with black bars as openpi has them. 0 leaves it as it is."""
    height, width, _ = image.shape
    if size == 0 or height == width == size:
        return image
    rows, columns = (max(edge * size // max(height, width), 1) for edge in (height, width))
    square, top, left = (
        np.zeros((size, size, 3), np.uint8),
        (size - rows) // 2,
        (size - columns) // 2,
    )
    scaled = cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
    square[top : top + rows, left : left + columns] = scaled
    return square


def policy_inputs(state: RobotState, images: Mapping[str, Pixels], size: int) -> dict[str, Any]:
    fitted = {IMAGE_PREFIX + name: fit_image(image, size) for name, image in images.items()}
    return {STATE_KEY: state.as_vector(), **fitted}
