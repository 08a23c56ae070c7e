"""Puts each image together with the intrinsics and the pose of its own stamp."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

from cv_bridge import CvBridge
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image
from tf2_ros import Buffer, TransformListener

from t09_sim.client.interface import WORLD_FRAME, latched
from t09_sim.client.messages import join_pose, nanoseconds
from t09_sim.client.observation import CameraView
from t09_sim.common.geometry import vector

_KEPT_STAMPS = 4


class CameraListener:
    def __init__(self, node: Node, names: Sequence[str]) -> None:
        self._names, self._bridge = names, CvBridge()
        self._frames: dict[int, dict[tuple[str, type], Any]] = defaultdict(dict)
        self._transforms = Buffer()
        self._listener = TransformListener(self._transforms, node)
        self._node = node
        self._subscriptions = [
            node.create_subscription(kind, f"{name}/{topic}", partial(self._keep, name), latched())
            for name in names
            for kind, topic in ((Image, "image_raw"), (CameraInfo, "camera_info"))
        ]

    def close(self) -> None:
        self._listener.unregister()
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def views(self, not_before_ns: int) -> dict[str, CameraView] | None:
        """The newest complete set of views, if there is one that is new enough."""
        for stamp in sorted(self._frames, reverse=True):
            frames, time = self._frames[stamp], Time(nanoseconds=stamp)
            if stamp >= not_before_ns and len(frames) == 2 * len(self._names):
                sources = {message.header.frame_id for message in frames.values()}
                if all(self._transforms.can_transform(WORLD_FRAME, each, time) for each in sources):
                    return {
                        name: self._view(frames[name, Image], frames[name, CameraInfo], time)
                        for name in self._names
                    }
        return None

    def _view(self, image: Image, info: CameraInfo, time: Time) -> CameraView:
        found = self._transforms.lookup_transform(WORLD_FRAME, image.header.frame_id, time)
        return CameraView(
            image=self._bridge.imgmsg_to_cv2(image, "rgb8").copy(),
            K=vector(info.k).reshape(3, 3),
            pose=join_pose(found.transform.translation, found.transform.rotation),
        )

    def _keep(self, name: str, message: Image | CameraInfo) -> None:
        self._frames[nanoseconds(message.header.stamp)][name, type(message)] = message
        for stamp in sorted(self._frames)[:-_KEPT_STAMPS]:
            del self._frames[stamp]
