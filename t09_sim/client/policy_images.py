"""The small images that a simulator draws for a policy server's agent."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image

from t09_sim.client.interface import latched
from t09_sim.client.messages import nanoseconds
from t09_sim.common.geometry import Images

POLICY_IMAGES_VARIABLE = "T09_POLICY_IMAGES"  # their size, for an agent whose simulator has them
POLICY_TOPIC = "policy_image"  # below a camera's name


class PolicyImageListener:
    """Keeps each camera's latest."""

    def __init__(self, node: Node, names: Sequence[str]) -> None:
        self._latest: dict[str, Image] = dict.fromkeys(names)
        for name in names:
            keep = partial(self._latest.__setitem__, name)
            node.create_subscription(Image, f"{name}/{POLICY_TOPIC}", keep, latched())

    def has(self, stamp_ns: int) -> bool:
        return all(it and nanoseconds(it.header.stamp) >= stamp_ns for it in self._latest.values())

    @property
    def images(self) -> Images:
        return {
            name: np.frombuffer(it.data, np.uint8).reshape(it.height, it.width, 3)
            for name, it in self._latest.items()
        }
