"""An observation as JSON and image files, for the file interface and for MCP."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from t09_sim.client import Observation
from t09_sim.common.geometry import Pixels

_JPEG_QUALITIES = (90, 75, 50)


def observation_to_json(observation: Observation, instruction: str) -> dict[str, Any]:
    state = observation.state.to_json()
    return {
        "instruction": instruction,
        "cameras": {
            name: {
                "K": view.K.tolist(),
                "pos_w": view.pose.position.tolist(),
                "quat_w_ros": view.pose.quat.tolist(),
            }
            for name, view in observation.cameras.items()
        },
        "palms": state["palms"],
        "closures": state["closures"],
    }


def encode_png(image: Pixels) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def encode_depth(depth: NDArray[np.float32]) -> bytes:
    """A 16-bit PNG of millimetres, with 0 where nothing is in range, as REP 118 has it."""
    millimetres = np.where(np.isfinite(depth), np.rint(1000 * depth), 0).astype(np.uint16)
    return cv2.imencode(".png", millimetres)[1].tobytes()


def encode_jpeg(image: Pixels, max_bytes: int) -> tuple[bytes, int]:
    """The best JPEG that fits, and by which factor the image had to shrink for that."""
    whole, shrink = cv2.cvtColor(image, cv2.COLOR_RGB2BGR), 1
    while True:
        size = [max(1, edge // shrink) for edge in whole.shape[1::-1]]
        shown = cv2.resize(whole, size, interpolation=cv2.INTER_AREA)
        for quality in _JPEG_QUALITIES:
            data = cv2.imencode(".jpg", shown, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
            if len(data) <= max_bytes:
                return data, shrink
        shrink *= 2
