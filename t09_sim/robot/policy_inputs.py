"""What a learned policy is shown: the same in Gymnasium, in a dataset and on a policy server."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from t09_sim.common.geometry import Pixels
from t09_sim.robot.reports import RobotState
from t09_sim.robot.setpoints import CLOSURE, LEVEL, PALM, SETPOINT_NAMES, STATE_NAMES, VELOCITY

STATE_KEY, IMAGE_PREFIX = "observation.state", "observation.images."
USUAL_IMAGE_SIZE = 224
SERVER_SCHEMES = ("ws://", "wss://", "groot://")
STATES = {"full": STATE_NAMES, "setpoint": SETPOINT_NAMES}  # the names of each one's numbers
# The parts of a state, and but for the last those of an action, as GR00T's files name them.
GROUPS = {
    "velocity": VELOCITY,
    "crouch": slice(LEVEL, LEVEL + 1),
    "left_palm": PALM["left"],
    "right_palm": PALM["right"],
    "hands": slice(CLOSURE["left"], CLOSURE["right"] + 1),
    "joints": slice(len(SETPOINT_NAMES), len(STATE_NAMES)),
}


def fitted_size(width: int, height: int, size: int) -> tuple[int, int]:
    """Of an image within a square of `size`."""
    longer = max(width, height)
    return max(width * size // longer, 1), max(height * size // longer, 1)


def fit_image(image: Pixels, size: int) -> Pixels:
    """Scaled into a square of `size`, with black bars as openpi has them. 0 leaves it as it is."""
    height, width, _ = image.shape
    if size == 0 or height == width == size:
        return image
    import cv2  # slow to import, and most agents need none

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
