"""The clock, TF, joint states, odometry and the IMU."""

import time
from array import array
from collections.abc import Sequence

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from t09_sim.client.interface import ODOM_FRAME, WORLD_FRAME
from t09_sim.client.messages import set_pose, set_xyz
from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.kinematics import Kinematics
from t09_sim.ros.flow_control import QUEUE_DEPTH, SENSOR_DEPTH
from t09_sim.ros.simulator.camera_topics import streams_frames
from t09_sim.ros.simulator.frames import BASE, FOOTPRINT, make_transform, place_transform
from t09_sim.ros.simulator.latched_topic import LatchedTopic, RecorderCopy
from t09_sim.sensors.motion import ImuReading, PelvisImu
from t09_sim.sensors.protocol import EpisodeKey, TrueState

_REPEAT_PERIOD = 0.5  # wall seconds, while paused
_SPARSE_PERIOD = 0.1  # wall seconds, while lockstep runs much faster than real time
_DIAGONAL = np.eye(3).ravel()


def fill_imu(message: Imu, reading: ImuReading) -> None:
    set_xyz(message.angular_velocity, reading.angular_velocity)
    set_xyz(message.linear_acceleration, reading.acceleration)
    of_turning, of_acceleration = reading.variances
    message.angular_velocity_covariance = of_turning * _DIAGONAL
    message.linear_acceleration_covariance = of_acceleration * _DIAGONAL


class MotionTopics:
    """Publishes where the robot takes itself to be and how it moves, in the standard messages."""

    def __init__(
        self, nodes: Sequence[Node], truth: Node, simulation: Simulation, options: SimOptions
    ) -> None:
        self._simulation, config = simulation, simulation.config.robot
        self._kinematics = Kinematics(simulation.description)
        joints = [simulation.description.joints[name] for name in JOINT_NAMES]
        self._links = [make_transform(joint.parent, joint.child, joint.origin) for joint in joints]
        # A joint's quaternion is cos(angle / 2) x the first + sin(angle / 2) x the second.
        self._at_zero = vector([joint.origin.quat for joint in joints])
        self._at_half_turn = vector(
            [_half_turned(joint.origin, vector(joint.axis)) for joint in joints]
        )
        # The messages are made once, and share their stamp and other equal parts: it is quicker.
        self._base = make_transform(ODOM_FRAME, BASE)
        self._footprint = make_transform(BASE, FOOTPRINT)
        self._clock, self._joints = Clock(), JointState(name=list(JOINT_NAMES))
        parent, child = (ODOM_FRAME, BASE) if config.odometry.drifts else (WORLD_FRAME, "pelvis")
        self._odom = Odometry(header=Header(frame_id=parent), child_frame_id=child)
        self._imu = Imu(header=Header(frame_id=BASE))
        moving = [self._base, *self._links, self._footprint]
        self._stamp = self._clock.clock
        for message in (*moving, self._joints, self._odom, self._imu):
            message.header.stamp = self._stamp
        # A backlog saves a subscriber from gaps, but is what `ros2 topic echo --once` then shows.
        depth = QUEUE_DEPTH if options.dense_tf else 1
        needs_every_tf = streams_frames(options) or config.lidar.enabled
        tf_depth = QUEUE_DEPTH if needs_every_tf else depth
        recording = RecorderCopy(truth, SENSOR_DEPTH, options.record)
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

    def begin(self, key: EpisodeKey) -> None:
        self._imu_sensor = PelvisImu(self._simulation.odometry, key)

    def publish(self, time_ns: int, truth: TrueState | None = None) -> None:
        """`truth` is by default the present one."""
        if time_ns != self._time_ns:
            self._time_ns = time_ns
            self._fill(time_ns, truth or self._simulation.truth)
            self._send()

    def offer(self, time_ns: int) -> None:
        """Now and then, and only where there is a subscriber: for watching a fast simulation."""
        if time.monotonic() - self._sent_at >= _SPARSE_PERIOD:
            self._sent_at = time.monotonic()
            self._fill(time_ns, self._simulation.truth)
            for topic, message in self._messages:
                topic.offer(message)

    def repeat(self) -> None:
        """Keep whoever joins a paused simulation from waiting for ever."""
        if self._time_ns >= 0 and time.monotonic() - self._sent_at >= _REPEAT_PERIOD:
            self._send()

    def _fill(self, time_ns: int, truth: TrueState) -> None:
        body, estimate = truth.body, self._simulation.odometry.read(truth)
        self._stamp.sec, self._stamp.nanosec = divmod(time_ns, 10**9)
        self._fill_transforms(estimate.pelvis, body.joint_positions)
        self._joints.position = array("d", body.joint_positions.tobytes())
        self._joints.velocity = array("d", body.joint_velocities.tobytes())
        self._joints.effort = array("d", truth.efforts.tobytes())
        pose, twist = self._odom.pose, self._odom.twist
        set_pose(pose.pose, estimate.pelvis)
        set_xyz(twist.twist.linear, estimate.linear_velocity)
        set_xyz(twist.twist.angular, estimate.angular_velocity)
        pose.covariance = estimate.pose_covariance.flatten()
        twist.covariance = estimate.twist_covariance.flatten()
        fill_imu(self._imu, self._imu_sensor.read(truth))
        self._imu.orientation = pose.pose.orientation
        self._imu.orientation_covariance = estimate.pose_covariance[3:, 3:].flatten()

    def _fill_transforms(self, pelvis: Pose, joint_positions: Array) -> None:
        halves = joint_positions[:, None] / 2
        quats = np.cos(halves) * self._at_zero + np.sin(halves) * self._at_half_turn
        for link, quat in zip(self._links, quats.tolist(), strict=True):
            turn = link.transform.rotation
            turn.w, turn.x, turn.y, turn.z = quat
        self._kinematics.set(pelvis, joint_positions)
        footprint = self._kinematics.footprint
        position, rotation = (
            pelvis.to_local(footprint.position),
            pelvis.rotation.T @ footprint.rotation,
        )
        place_transform(self._base, pelvis)
        place_transform(self._footprint, Pose.from_rotation(position, rotation))

    def _send(self) -> None:
        self._sent_at = time.monotonic()
        for topic, message in self._messages:
            topic.publish(message)


def _half_turned(origin: Pose, axis: Array) -> Array:
    """The quaternion product of the origin's orientation and (0, axis)."""
    scalar, part = origin.quat[0], origin.quat[1:]
    return vector([-part @ axis, *(scalar * axis + np.cross(part, axis))])
