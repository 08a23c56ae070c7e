"""Poses from TF, at exactly the stamp that is asked for."""

from collections import deque
from collections.abc import Collection

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer

from t09_sim.client.interface import ODOM_FRAME, latched
from t09_sim.client.messages import encoded_stamp, join_pose
from t09_sim.client.rclpy_internals import PolledSubscription
from t09_sim.common.geometry import Pose

_KEPT_MESSAGES = 500  # ours, and those of any other node


class StampedTransforms:
    """A TF listener that decodes only the messages that are needed: one takes about 5 ms."""

    def __init__(self, node: Node) -> None:
        self._buffer = Buffer()
        self._encoded: deque[tuple[int, bytes]] = deque(maxlen=_KEPT_MESSAGES)
        self._moving = PolledSubscription(node, TFMessage, "/tf", _KEPT_MESSAGES, raw=True)
        self._static = PolledSubscription(node, TFMessage, "/tf_static", latched(100))

    def find(self, frames: Collection[str], time_ns: int) -> dict[str, Pose] | None:
        """The frames' poses in `odom`, or None while TF for that time has not come."""
        self._collect()
        self._buffer.clear()  # of all but the static transforms, so that nothing is interpolated
        for data in {data for stamp, data in self._encoded if stamp == time_ns}:
            for transform in deserialize_message(data, TFMessage).transforms:
                self._buffer.set_transform(transform, "simulator")
        time, poses = Time(nanoseconds=time_ns), {}
        for frame in frames:
            if not self._buffer.can_transform(ODOM_FRAME, frame, time):
                return None
            found = self._buffer.lookup_transform(ODOM_FRAME, frame, time).transform
            poses[frame] = join_pose(found.translation, found.rotation)
        return poses

    def close(self) -> None:
        self._moving.close()
        self._static.close()

    def _collect(self) -> None:
        for message in self._static.take():
            for transform in message.transforms:
                self._buffer.set_transform_static(transform, "simulator")
        for data in self._moving.take():
            self._encoded.append((encoded_stamp(data, in_array=True), data))
