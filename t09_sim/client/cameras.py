"""Puts each image together with the intrinsics and the pose of its own stamp."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

from t09_sim.client.interface import latched
from t09_sim.client.messages import nanoseconds
from t09_sim.client.observation import CameraView
from t09_sim.client.rclpy_internals import PolledSubscription
from t09_sim.client.transforms import StampedTransforms
from t09_sim.common.geometry import Pose, vector
from t09_sim.robot.reports import DEPTH

_KEPT_STAMPS = 4


class CameraListener:
    """Collects the cameras' images, intrinsics and TF."""

    def __init__(self, node: Node, names: Sequence[str], has_depth: bool) -> None:
        self._names = names
        self._frames: dict[int, dict[tuple[str, type], Any]] = defaultdict(dict)
        self._transforms = StampedTransforms(node)
        self._subscriptions = {
            (name, kind): PolledSubscription(node, kind, f"{name}/{topic}", latched())
            for name in names
            for kind, topic in ((Image, "image_raw"), (CameraInfo, "camera_info"))
        }
        for name in names if has_depth else ():
            topic = f"{name}{DEPTH}/image_raw"
            self._subscriptions[name + DEPTH, Image] = PolledSubscription(
                node, Image, topic, latched()
            )

    def close(self) -> None:
        self._transforms.close()
        for subscription in self._subscriptions.values():
            subscription.close()

    def views(self, not_before_ns: int) -> dict[str, CameraView] | None:
        """The newest complete set of views, if there is one that is new enough."""
        self._collect()
        for stamp in sorted(self._frames, reverse=True):
            frames = self._frames[stamp]
            if stamp >= not_before_ns and len(frames) == len(self._subscriptions):
                sources = {message.header.frame_id for message in frames.values()}
                if poses := self._transforms.find(sources, stamp):
                    return {name: self._view(name, frames, poses) for name in self._names}
        return None

    def _view(self, name: str, frames: dict[Any, Any], poses: dict[str, Pose]) -> CameraView:
        image, info = frames[name, Image], frames[name, CameraInfo]
        depth = frames.get((name + DEPTH, Image))
        return CameraView(
            image=np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3).copy(),
            K=vector(info.k).reshape(3, 3),
            pose=poses[image.header.frame_id],
            depth=depth and np.frombuffer(depth.data, np.float32).reshape(image.height, -1).copy(),
        )

    def _collect(self) -> None:
        for key, subscription in self._subscriptions.items():
            for message in subscription.take():
                self._frames[nanoseconds(message.header.stamp)][key] = message
        for stamp in sorted(self._frames)[:-_KEPT_STAMPS]:
            del self._frames[stamp]
