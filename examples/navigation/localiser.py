"""Corrects a drifting odometry with KISS-ICP, and publishes world -> odom as SLAM would.

It needs `pip install kiss-icp`. Start it before the robot walks: until then, odom is the world.
"""

from collections import deque

import numpy as np
import rclpy
from geometry_msgs.msg import TransformStamped
from kiss_icp.config import KISSConfig
from kiss_icp.kiss_icp import KissICP
from rclpy.node import Node
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2
from sensor_msgs_py.point_cloud2 import read_points
from tf2_ros import Buffer, TransformBroadcaster, TransformListener

SETTINGS = KISSConfig(
    data={"min_range": 0.8, "max_range": 20.0},  # nearer points are the robot's own
    mapping={"voxel_size": 0.3, "max_points_per_voxel": 10},
    registration={"max_num_threads": 1, "convergence_criterion": 0.001, "max_num_iterations": 50},
    adaptive_threshold={"fixed_threshold": 0.1},
)


def as_matrix(transform: TransformStamped) -> np.ndarray:
    shift, turn = transform.transform.translation, transform.transform.rotation
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix


class Localiser(Node):
    """`transforms` has all of TF, its own correction too."""

    def __init__(self, **settings) -> None:
        super().__init__("localiser", namespace="t09", **settings)
        self.transforms = Buffer()
        self._listener = TransformListener(self.transforms, self)
        self._broadcaster = TransformBroadcaster(self)
        self._icp, self._before = KissICP(SETTINGS), None
        self._clouds = deque(maxlen=20)
        self.create_subscription(PointCloud2, "lidar/points", self._keep_cloud, 20)
        self.create_timer(0.02, self._take_cloud)

    def _keep_cloud(self, cloud: PointCloud2) -> None:
        self._clouds.append(cloud)

    def _take_cloud(self) -> None:
        """A cloud waits until TF has reached its last point, and is dropped if TF skips that."""
        if not self._clouds:
            return
        frame, points = self._clouds[0].header.frame_id, read_points(self._clouds[0])
        end = Time(nanoseconds=int(points["timestamp"].max()))
        if self.transforms.can_transform("odom", frame, end):
            self._register(points, self.transforms.lookup_transform("odom", frame, end))
        elif not self._has_passed(frame, end):
            return
        self._clouds.popleft()

    def _has_passed(self, frame: str, time: Time) -> bool:
        if not self.transforms.can_transform("odom", frame, Time()):
            return False
        latest = self.transforms.lookup_transform("odom", frame, Time()).header.stamp
        return Time.from_msg(latest).nanoseconds > time.nanoseconds

    def _register(self, points: np.ndarray, odometry: TransformStamped) -> None:
        places = np.column_stack([points[axis] for axis in "xyz"]).astype(float)
        times = points["timestamp"] - points["timestamp"].min()
        in_odom = as_matrix(odometry)
        if self._before is None:
            self._icp.last_pose = self._before = in_odom
        # KISS-ICP expects the last motion again. A walker's head sways, so the odometry guesses.
        self._icp.last_delta, self._before = np.linalg.inv(self._before) @ in_odom, in_odom
        self._icp.register_frame(places, times if times.any() else np.array([]))
        in_world = self._icp.last_pose
        # The odometry knows which way is up, so only x, y and the heading are corrected.
        turn = in_world[:3, :3] @ in_odom[:3, :3].T
        level = Rotation.from_euler("z", np.arctan2(turn[1, 0], turn[0, 0]))
        message = TransformStamped(child_frame_id="odom")
        message.header.frame_id, message.header.stamp = "world", odometry.header.stamp
        shift, quat = message.transform.translation, message.transform.rotation
        shift.x, shift.y, _ = in_world[:3, 3] - level.apply(in_odom[:3, 3])
        quat.x, quat.y, quat.z, quat.w = level.as_quat()
        self._broadcaster.sendTransform(message)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(Localiser())
