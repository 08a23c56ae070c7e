"""The clock, TF, joint states, odometry, the IMU and the robot's description."""

import time
from array import array
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from t09_sim.client.interface import WORLD_FRAME
from t09_sim.client.messages import set_pose, set_xyz
from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.ros.flow_control import QUEUE_DEPTH
from t09_sim.ros.simulator.camera_topics import streams_frames
from t09_sim.ros.simulator.latched_topic import LatchedTopic, RecorderCopy
from t09_sim.sensors import motion

_REPEAT_PERIOD = 0.5  # wall seconds, while paused
_SPARSE_PERIOD = 0.1  # wall seconds, while lockstep runs much faster than real time
_ODOM, _BASE, _FOOTPRINT = "odom", "base_link", "base_footprint"
_SAME = Pose.from_list([0, 0, 0, 1, 0, 0, 0])
_VARIANCE = 1e-6  # the values are exact, but ROS reads a covariance of 0 as unknown


def _transform(parent: str, child: str, pose: Pose = _SAME) -> TransformStamped:
    message = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    _place(message, pose)
    return message


def _place(message: TransformStamped, pose: Pose) -> None:
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z, turn.w, turn.x, turn.y, turn.z = pose.to_list()


def _covariance(size: int) -> Array:
    return _VARIANCE * np.eye(size).ravel()


class MotionTopics:
    """Publishes where the robot is and how it moves, in the standard messages."""

    def __init__(
        self, nodes: Sequence[Node], truth: Node, simulation: Simulation, options: SimOptions
    ) -> None:
        self._simulation, description = simulation, simulation.description
        self._imu_sensor, self._odometry = motion.Imu(), motion.Odometry()
        self._static = LatchedTopic(nodes, TFMessage, "/tf_static")
        self._description = LatchedTopic(nodes, String, "robot_description")
        fixed = [_transform(WORLD_FRAME, _ODOM), _transform(_BASE, "pelvis")]
        fixed += [
            _transform(joint.parent, joint.child, joint.origin)
            for joint in description.joints.values()
            if joint.axis is None
        ]
        self._fixed = fixed
        self._static_sent: list[TransformStamped] = []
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
        # The messages are made once, and share their stamp and other equal parts: it is quicker.
        self._base, self._footprint = _transform(_ODOM, _BASE), _transform(_BASE, _FOOTPRINT)
        self._clock, self._joints = Clock(), JointState(name=list(JOINT_NAMES))
        self._odom = Odometry(header=Header(frame_id=WORLD_FRAME), child_frame_id="pelvis")
        self._odom.pose.covariance = self._odom.twist.covariance = _covariance(6)
        self._imu = Imu(
            header=Header(frame_id=_BASE),
            orientation_covariance=_covariance(3),
            angular_velocity_covariance=_covariance(3),
            linear_acceleration_covariance=_covariance(3),
        )
        moving = [self._base, *self._links, self._footprint]
        self._stamp = self._clock.clock
        for message in (*moving, self._joints, self._odom, self._imu):
            message.header.stamp = self._stamp
        # A backlog saves a subscriber from gaps, but is what `ros2 topic echo --once` then shows.
        depth = QUEUE_DEPTH if options.dense_tf else 1
        tf_depth = QUEUE_DEPTH if streams_frames(options) else depth  # each frame needs its TF
        recording = RecorderCopy(truth, QUEUE_DEPTH, options.record)
        self._messages = [
            (LatchedTopic(nodes, type(message), topic, kept, recording=recording), message)
            for topic, message, kept in (
                ("/clock", self._clock, depth),
                ("/tf", TFMessage(transforms=moving), tf_depth),
                ("joint_states", self._joints, depth),
                ("odom", self._odom, depth),
                ("imu", self._imu, depth),
            )
        ]
        self._sent_at, self._time_ns = 0.0, -1

    def publish_static(self) -> None:
        """At the start of an episode, which can have moved the cameras."""
        mounts = [
            _transform(each.link, each.frame, each.mount) for each in self._simulation.cameras
        ]
        if mounts != self._static_sent:
            self._static_sent = mounts
            self._static.publish(TFMessage(transforms=self._fixed + mounts))

    def publish(self, time_ns: int) -> None:
        if time_ns != self._time_ns:
            self._time_ns = time_ns
            self._fill(time_ns)
            self._send()

    def offer(self, time_ns: int) -> None:
        """Now and then, and only where there is a subscriber: for watching a fast simulation."""
        if time.monotonic() - self._sent_at >= _SPARSE_PERIOD:
            self._sent_at = time.monotonic()
            self._fill(time_ns)
            for topic, message in self._messages:
                topic.offer(message)

    def repeat(self) -> None:
        """Keep whoever joins a paused simulation from waiting for ever."""
        if self._time_ns >= 0 and time.monotonic() - self._sent_at >= _REPEAT_PERIOD:
            self._send()

    def _fill(self, time_ns: int) -> None:
        simulation = self._simulation
        truth = simulation.truth
        body, estimate = truth.body, self._odometry.read(truth)
        self._stamp.sec, self._stamp.nanosec = divmod(time_ns, 10**9)
        halves = body.joint_positions[:, None] / 2
        quats = np.cos(halves) * self._at_zero + np.sin(halves) * self._at_half_turn
        for link, quat in zip(self._links, quats.tolist(), strict=True):
            turn = link.transform.rotation
            turn.w, turn.x, turn.y, turn.z = quat
        pelvis, rotation = body.pelvis, body.pelvis.rotation
        footprint = simulation.robot.measured.footprint
        _place(self._base, estimate.pelvis)
        _place(
            self._footprint,
            Pose.from_rotation(
                pelvis.to_local(footprint.position), rotation.T @ footprint.rotation
            ),
        )
        self._joints.position = array("d", body.joint_positions.tobytes())
        self._joints.velocity = array("d", body.joint_velocities.tobytes())
        self._joints.effort = array("d", simulation.joint_efforts.tobytes())
        set_pose(self._odom.pose.pose, estimate.pelvis)
        set_xyz(self._odom.twist.twist.linear, estimate.linear_velocity)
        set_xyz(self._odom.twist.twist.angular, estimate.angular_velocity)
        felt, turn = self._imu_sensor.read(truth), self._imu.orientation
        turn.w, turn.x, turn.y, turn.z = felt.quat.tolist()
        set_xyz(self._imu.angular_velocity, felt.angular_velocity)
        set_xyz(self._imu.linear_acceleration, felt.acceleration)

    def _send(self) -> None:
        self._sent_at = time.monotonic()
        for topic, message in self._messages:
            topic.publish(message)


def _half_turned(origin: Pose, axis: Array) -> Array:
    """The quaternion product of the origin's orientation and (0, axis)."""
    scalar, part = origin.quat[0], origin.quat[1:]
    return vector([-part @ axis, *(scalar * axis + np.cross(part, axis))])
