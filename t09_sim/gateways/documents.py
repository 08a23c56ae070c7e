"""An observation as JSON and PNG, for the file interface and for MCP."""

from typing import Any

import cv2

from t09_sim.client import Observation
from t09_sim.common.geometry import Pixels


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
