"""Where the robot takes itself to be. `odom` is the world as the robot knows it."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, vector
from t09_sim.robot.config import OdometrySettings
from t09_sim.robot.kinematics import pose_error
from t09_sim.robot.sensed import SensedRobot
from t09_sim.robot.signals import BodyState
from t09_sim.sensors.protocol import EpisodeKey, Sensor, TrueState, draws_for

_EXACT = 1e-6 * np.eye(6)  # since ROS reads a covariance of 0 as unknown
_STEPPING_SPEED, _DOUBLE_SUPPORT = 0.05, 0.3  # m/s of a foot, and s for which both may rest
_TWIST_TIME = 1.0  # s: one cycle of Holosoma's gait, and two of Agile's
_PLANAR = [0, 1, 5]  # x, y and yaw in a covariance


@dataclass(frozen=True, eq=False)
class EstimatedState:
    """The pelvis in `odom`, and how it moves along its own axes. Covariances are 6 x 6."""

    pelvis: Pose
    linear_velocity: Array
    angular_velocity: Array
    pose_covariance: Array
    twist_covariance: Array


class Odometry(Sensor[EstimatedState]):
    """The exact one, whose `odom` is the world."""

    drifts = False

    def read(self, truth: TrueState) -> EstimatedState:
        body = truth.body
        velocity = body.linear_velocity @ body.pelvis.rotation
        return EstimatedState(body.pelvis, velocity, body.angular_velocity, _EXACT, _EXACT)

    def estimate(self, body: BodyState) -> BodyState:
        """The same body in `odom`."""
        return body


class DriftingOdometry(Odometry):
    """A legged robot's: it starts right, slips and turns away with each step, and holds at rest."""

    drifts = True

    def __init__(self, settings: OdometrySettings, key: EpisodeKey, step_time: float) -> None:
        draw, turn_rates = (
            draws_for("odometry", *key),
            np.radians(settings.heading_deg_per_min) / 60,
        )
        direction = rotation_z(draw.uniform(-math.pi, math.pi))[:, 0]
        self._slip = draw.uniform(min(settings.slip), max(settings.slip)) * direction
        self._turn_rate = draw.uniform(min(turn_rates), max(turn_rates)) * draw.choice([-1, 1])
        self._variances = _mean_square(*settings.slip) / 2, _mean_square(*turn_rates)
        self._step_time = step_time
        self._heading_error, self._shift = 0.0, np.zeros(3)
        self.turn = np.eye(3)  # from the world's axes to those of `odom`
        self._way, self._rested = 0.0, _DOUBLE_SUPPORT
        self._per_turn_rate = np.zeros(3)  # how x, y and yaw would differ with 1 rad/s more
        self._before: tuple[Array, Pose] | None = None  # the true feet, and the estimated pelvis
        steps = max(1, round(_TWIST_TIME / step_time))
        self._twists = deque([np.zeros(6)] * steps, maxlen=steps)

    def advance(self, robot: SensedRobot) -> None:
        """After each action step, with the true robot."""
        feet = vector([foot.position for foot in robot.feet])
        if self._before is None:
            self._before = feet, robot.body.pelvis
        feet_before, pelvis_before = self._before
        moves = feet - feet_before
        is_stepping = max(map(norm, moves)) > _STEPPING_SPEED * self._step_time
        self._rested = 0.0 if is_stepping else self._rested + self._step_time
        if self._rested < _DOUBLE_SUPPORT:
            self._drift(feet.mean(axis=0), moves.mean(axis=0))
        pelvis = self.estimate(robot.body).pelvis
        motion = pose_error(pelvis, pelvis_before).reshape(2, 3) @ pelvis.rotation
        self._twists.append(motion.ravel() / self._step_time)
        self._before = feet, pelvis

    def estimate(self, body: BodyState) -> BodyState:
        position = self.turn @ body.pelvis.position + self._shift
        pelvis = Pose.from_rotation(position, self.turn @ body.pelvis.rotation)
        return replace(body, pelvis=pelvis, linear_velocity=self.turn @ body.linear_velocity)

    def read(self, truth: TrueState) -> EstimatedState:
        """Its twist is the mean over whole cycles of the gait, in which the sway cancels."""
        of_slip, of_turn_rate = self._variances
        planar = of_turn_rate * np.outer(self._per_turn_rate, self._per_turn_rate)
        planar += of_slip * self._way**2 * np.diag([1, 1, 0])
        of_pose = _EXACT.copy()
        of_pose[np.ix_(_PLANAR, _PLANAR)] += planar
        twists = vector(self._twists)
        mean, of_twist = twists.mean(axis=0), _EXACT + np.diag(twists.var(axis=0))
        return EstimatedState(
            self.estimate(truth.body).pelvis, mean[:3], mean[3:], of_pose, of_twist
        )

    def _drift(self, place: Array, move: Array) -> None:
        """The heading turns about that true place."""
        estimated = self.turn @ place + self._shift + self._slip * norm(move[:2])
        self._heading_error += self._turn_rate * self._step_time
        self.turn = rotation_z(self._heading_error)
        self._shift = estimated - self.turn @ place
        self._way += norm(move[:2])
        x, y, _ = self.turn @ move
        time_walked = self._per_turn_rate[2]
        self._per_turn_rate += [-y * time_walked, x * time_walked, self._step_time]


def _mean_square(low: float, high: float) -> float:
    """Of a number that is drawn evenly from that range."""
    return (low * low + low * high + high * high) / 3
