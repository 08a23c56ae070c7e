"""What a learned policy is shown: the same in Gymnasium, in a dataset and on a policy server."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from t09_sim.common.geometry import Pixels
from t09_sim.robot.reports import RobotState
from t09_sim.robot.setpoints import SETPOINT_NAMES, STATE_NAMES

STATE_KEY, IMAGE_PREFIX = "observation.state", "observation.images."
USUAL_IMAGE_SIZE = 224
STATES = {"full": STATE_NAMES, "setpoint": SETPOINT_NAMES}  # the names of each one's numbers


def fitted_size(width: int, height: int, size: int) -> tuple[int, int]:
    """Of an image within a square of `size`."""
    longer = max(width, height)
    return max(width * size // longer, 1), max(height * size // longer, 1)


def fit_image(image: Pixels, size: int) -> Pixels:
    """Scaled into a square of `size`, with black bars as openpi has them. 0 leaves it as it is."""
    height, width, _ = image.shape
    if size == 0 or height == width == size:
        return image
    columns, rows = fitted_size(width, height, size)
    square = np.zeros((size, size, 3), np.uint8)
    top, left = (size - rows) // 2, (size - columns) // 2
    scaled = cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
    square[top : top + rows, left : left + columns] = scaled
    return square


def policy_inputs(state: RobotState, images: Mapping[str, Pixels], kind: str) -> dict[str, Any]:
    """`kind` is one of `STATES`."""
    named = {IMAGE_PREFIX + name: image for name, image in images.items()}
    return {STATE_KEY: state.as_vector()[: len(STATES[kind])], **named}
