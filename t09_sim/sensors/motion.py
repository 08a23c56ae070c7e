"""Inertial sensors."""

from dataclasses import dataclass

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.sensors.odometry import Odometry
from t09_sim.sensors.protocol import EpisodeKey, Sensor, TrueState, draws_for

GRAVITY = vector([0, 0, -9.81])
# Standard deviations of a gyroscope, rad/s, and of an accelerometer, m/s^2.
_NOISE, _BIAS = vector([[0.002], [0.02]]), vector([[0.001], [0.02]])
_EXACT = 1e-6  # the variance of an exact value, since ROS reads 0 as unknown


@dataclass(frozen=True, eq=False)
class ImuReading:
    """Rad/s and m/s^2 along the sensor's axes. At rest it reads +g upwards, as in REP 145."""

    angular_velocity: Array
    acceleration: Array
    variances: tuple[float, float] = (_EXACT, _EXACT)  # of each of their components


class ImuFlaws:
    """Of one chip: a bias for the episode, and noise."""

    def __init__(self, name: str, key: EpisodeKey) -> None:
        self._name, self._key = name, key
        self._bias = _BIAS * draws_for(f"{name}'s bias", *key).standard_normal((2, 3))

    def add(self, exact: ImuReading, *moment: int) -> ImuReading:
        noise = _NOISE * draws_for(self._name, *self._key, *moment).standard_normal((2, 3))
        turning, felt = self._bias + noise
        of_turning, of_felt = np.square(_NOISE).ravel().tolist()
        return ImuReading(
            exact.angular_velocity + turning, exact.acceleration + felt, (of_turning, of_felt)
        )


class PelvisImu(Sensor[ImuReading]):
    """It is exact while the odometry is. Otherwise its sum would give the pose away."""

    def __init__(self, odometry: Odometry, key: EpisodeKey) -> None:
        self._flaws = ImuFlaws("imu", key) if odometry.drifts else None

    def read(self, truth: TrueState) -> ImuReading:
        acceleration = (truth.acceleration - GRAVITY) @ truth.body.pelvis.rotation
        exact = ImuReading(truth.body.angular_velocity, acceleration)
        if not self._flaws:
            return exact
        return self._flaws.add(exact, truth.step, round(truth.early * 1e6))
