"""The pelvis's IMU and the odometry. Both are exact."""

from dataclasses import dataclass

from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.sensors.protocol import Sensor, TrueState

_GRAVITY = vector([0, 0, -9.81])


@dataclass(frozen=True, eq=False)
class ImuReading:
    """Rad/s and m/s^2 along the pelvis's axes. At rest it reads +g upwards, as in REP 145."""

    quat: Array
    angular_velocity: Array
    acceleration: Array


@dataclass(frozen=True, eq=False)
class EstimatedState:
    """Where the robot takes its pelvis to be, and how that moves along its own axes."""

    pelvis: Pose
    linear_velocity: Array
    angular_velocity: Array


class Imu(Sensor[ImuReading]):
    """In the pelvis."""

    def read(self, truth: TrueState) -> ImuReading:
        pelvis = truth.body.pelvis
        acceleration = (truth.acceleration - _GRAVITY) @ pelvis.rotation
        return ImuReading(pelvis.quat, truth.body.angular_velocity, acceleration)


class Odometry(Sensor[EstimatedState]):
    """In the world frame."""

    def read(self, truth: TrueState) -> EstimatedState:
        body = truth.body
        velocity = body.linear_velocity @ body.pelvis.rotation
        return EstimatedState(body.pelvis, velocity, body.angular_velocity)
