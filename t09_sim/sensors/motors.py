"""What a program that commands the motors reads in each tick: encoders and two IMUs."""

from dataclasses import dataclass

from t09_sim.common.geometry import Array, rotation_from_vector, vector
from t09_sim.robot.config import MotorSettings
from t09_sim.robot.limits import MOTOR_RATE
from t09_sim.robot.signals import BodyState
from t09_sim.robot.torso import locate_on_torso
from t09_sim.sensors.motion import GRAVITY
from t09_sim.sensors.protocol import EpisodeKey, draws_for

_TORSO_IMU = vector([-0.03959, -0.00224, 0.14792])  # the URDF's `imu_in_torso`


@dataclass(frozen=True, eq=False)
class Tick:
    """The robot in `odom`, before and after one command."""

    before: BodyState
    body: BodyState
    efforts: Array


@dataclass(frozen=True, eq=False)
class Attitude:
    """An IMU's orientation in `odom`, and what it feels along its own axes."""

    rotation: Array
    angular_velocity: Array
    acceleration: Array


class MotorSensors:
    """For one episode. Each has its own stream of noise."""

    def __init__(self, settings: MotorSettings, key: EpisodeKey) -> None:
        self._noise = {"encoders": vector(settings.encoder_noise)}
        self._noise |= dict.fromkeys(("pelvis", "torso"), vector(settings.imu_noise))
        self._draws = {
            name: draws_for(name, *key) for name in self._noise if self._noise[name].any()
        }

    def read_encoders(self, tick: Tick) -> tuple[Array, Array]:
        """Angles and speeds."""
        angles, speeds = tick.body.joint_positions, tick.body.joint_velocities
        if "encoders" not in self._draws:
            return angles, speeds
        noise = self._draw("encoders", len(angles))
        return angles + noise[0], speeds + noise[1]

    def read_pelvis_imu(self, tick: Tick) -> Attitude:
        body = tick.body
        change = body.linear_velocity - tick.before.linear_velocity
        return self._feel("pelvis", body.pelvis.rotation, body.angular_velocity, change)

    def read_torso_imu(self, tick: Tick) -> Attitude:
        before, now = (locate_on_torso(it, _TORSO_IMU) for it in (tick.before, tick.body))
        change = now.velocity - before.velocity
        return self._feel("torso", now.rotation, now.spin @ now.rotation, change)

    def _feel(self, name: str, rotation: Array, turning: Array, speed_change: Array) -> Attitude:
        felt = (speed_change * MOTOR_RATE - GRAVITY) @ rotation
        if name not in self._draws:
            return Attitude(rotation, turning, felt)
        noise = self._draw(name, 3)
        return Attitude(
            rotation @ rotation_from_vector(noise[0]), turning + noise[1], felt + noise[2]
        )

    def _draw(self, name: str, count: int) -> Array:
        spreads = self._noise[name]
        return vector(spreads[:, None] * self._draws[name].standard_normal((len(spreads), count)))
