"""The clock, TF, joint states, odometry and the robot's description."""

import time
from array import array
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from t09_sim.client.interface import WORLD_FRAME
from t09_sim.client.messages import set_pose, set_xyz, to_header, to_time
from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.nodes.outlet import Outlet
from t09_sim.nodes.readers import QUEUE_DEPTH
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.signals import BodyState

_REPEAT_PERIOD = 0.5  # wall seconds, while paused
_SPARSE_PERIOD = 0.1  # wall seconds, while lockstep runs much faster than real time


def _transform(parent: str, child: str, pose: Pose) -> TransformStamped:
    message = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    set_xyz(message.transform.translation, pose.position)
    turn = message.transform.rotation
    turn.w, turn.x, turn.y, turn.z = pose.quat.tolist()
    return message


class MotionTopics:
    def __init__(
        self,
        nodes: Sequence[Node],
        description: RobotDescription,
        cameras: Sequence[Camera],
        *,
        keeps_all: bool,
    ) -> None:
        # A backlog saves a recorder from gaps, but is what `ros2 topic echo --once` then shows.
        depth = QUEUE_DEPTH if keeps_all else 1
        self._clock = Outlet(nodes, Clock, "/clock", depth)
        self._tf = Outlet(nodes, TFMessage, "/tf", QUEUE_DEPTH)
        self._joint_states = Outlet(nodes, JointState, "joint_states", depth)
        self._odometry = Outlet(nodes, Odometry, "odom", depth)
        self._static = Outlet(nodes, TFMessage, "/tf_static")
        self._description = Outlet(nodes, String, "robot_description")

        fixed = [
            _transform(joint.parent, joint.child, joint.origin)
            for joint in description.joints.values()
            if joint.axis is None
        ]
        fixed += [_transform(camera.link, camera.frame, camera.mount) for camera in cameras]
        self._static.publish(TFMessage(transforms=fixed))
        self._description.publish(
            String(data=description.urdf_text(f"{description.mesh_folder.as_uri()}/"))
        )

        joints = [description.joints[name] for name in JOINT_NAMES]
        self._links = [_transform(joint.parent, joint.child, joint.origin) for joint in joints]
        # A joint's quaternion is cos(angle / 2) x the first + sin(angle / 2) x the second.
        self._at_zero = vector([joint.origin.quat for joint in joints])
        self._at_half_turn = vector(
            [_half_turned(joint.origin, vector(joint.axis)) for joint in joints]
        )
        self._joints = JointState(name=list(JOINT_NAMES))
        self._odom = Odometry(child_frame_id="pelvis")
        self._messages: list[tuple[Outlet, object]] = []
        self._sent_at, self._time_ns = 0.0, -1

    def publish(self, time_ns: int, body: BodyState) -> None:
        if time_ns != self._time_ns:
            self._time_ns = time_ns
            self._fill(time_ns, body)
            self._send()

    def offer(self, time_ns: int, body: BodyState) -> None:
        """Now and then, and only where there is a subscriber: for watching a fast simulation."""
        if time.monotonic() - self._sent_at >= _SPARSE_PERIOD:
            self._sent_at = time.monotonic()
            self._fill(time_ns, body)
            for outlet, message in self._messages:
                outlet.offer(message)

    def repeat(self) -> None:
        """Keep whoever joins a paused simulation from waiting for ever."""
        if time.monotonic() - self._sent_at >= _REPEAT_PERIOD:
            self._send()

    def _fill(self, time_ns: int, body: BodyState) -> None:
        stamp = to_time(time_ns)
        halves = body.joint_positions[:, None] / 2
        quats = np.cos(halves) * self._at_zero + np.sin(halves) * self._at_half_turn
        for link, quat in zip(self._links, quats.tolist(), strict=True):
            turn = link.transform.rotation
            link.header.stamp, (turn.w, turn.x, turn.y, turn.z) = stamp, quat
        root = _transform(WORLD_FRAME, "pelvis", body.pelvis)
        root.header.stamp = self._joints.header.stamp = stamp
        self._joints.position = array("d", body.joint_positions.tobytes())
        self._joints.velocity = array("d", body.joint_velocities.tobytes())
        self._odom.header = to_header(time_ns)
        set_pose(self._odom.pose.pose, body.pelvis)
        set_xyz(self._odom.twist.twist.linear, body.linear_velocity @ body.pelvis.rotation)
        set_xyz(self._odom.twist.twist.angular, body.angular_velocity)
        self._messages = [
            (self._clock, Clock(clock=stamp)),
            (self._tf, TFMessage(transforms=[root, *self._links])),
            (self._joint_states, self._joints),
            (self._odometry, self._odom),
        ]

    def _send(self) -> None:
        self._sent_at = time.monotonic()
        for outlet, message in self._messages:
            outlet.publish(message)


def _half_turned(origin: Pose, axis: Array) -> Array:
    """The quaternion product of the origin's orientation and (0, axis)."""
    scalar, part = origin.quat[0], origin.quat[1:]
    return vector([-part @ axis, *(scalar * axis + np.cross(part, axis))])
