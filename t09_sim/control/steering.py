"""Steers a walking policy by the motion that it really makes. Poses are (x, y, heading)."""

import math

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, vector, wrap_angle
from t09_sim.control.gait import Gait

MAX_ERROR = vector([0.25, 0.2, 0.6])
_RAMP = 0.29  # s to speed up, and to slow down
_SHUFFLE_SPEED, _SHUFFLE_PERIOD = 0.3, 1.6
_TURN_AS_SPEED = vector([1, 1, 0.3])  # to weigh rad/s against m/s
_GOOD_ENOUGH = 0.055  # m/s: a smaller wish is not lifted all the way out of the dead zone
_TURN_LAG = vector([1, 1, 0.3])  # as a share of the gait's lag: a turn needs no shift of weight


def arc(velocity: Array, time: float) -> Array:
    """The pose after `time` at a constant (vx, vy, wz), from the origin."""
    angle = velocity[2] * time
    chord = time * (math.sin(angle / 2) / (angle / 2) if abs(angle) > 1e-9 else 1.0)
    return vector([*(chord * rotation_z(angle / 2)[:2, :2] @ velocity[:2]), angle])


def steer(gait: Gait, pose: Array, goal: Array, velocity: Array) -> Array:
    """What to ask of the policy at `pose`, in order to be at `goal` and move at `velocity`."""
    error = _within(rotation_z(-pose[2]) @ (goal - pose), MAX_ERROR)
    wanted = velocity + gait.steering_gains * error
    lift = gait.dead_zone * wanted / max(norm(wanted * _TURN_AS_SPEED), _GOOD_ENOUGH)
    command = wanted / gait.tracking_at(wanted) + lift
    return _within(command, gait.command_range)


def _within(values: Array, limits: Array) -> Array:
    return np.minimum(np.maximum(values, -limits), limits)  # `clip` takes three times as long


class Odometer:
    """The pelvis relative to its start, with a heading that does not wrap."""

    def __init__(self, start: Pose) -> None:
        self._origin, self._to_start = start.position, rotation_z(-start.yaw)
        self._yaw, self._turned = start.yaw, 0.0

    def update(self, pelvis: Pose) -> Array:
        self._turned += wrap_angle(pelvis.yaw - self._yaw)
        self._yaw = pelvis.yaw
        pose = self._to_start @ (pelvis.position - self._origin)
        pose[2] = self._turned
        return pose


class Steering:
    """Steers one walk, and counts on the motion that it has asked for and not yet seen."""

    def __init__(self, gait: Gait) -> None:
        self._gait, self._pending = gait, np.zeros(3)
        self._expected = np.zeros(3)  # the velocity that the last command should give

    def command(self, pose: Array, goal: Array, velocity: Array, elapsed: float) -> Array:
        """As `steer`, `elapsed` s after the last command."""
        gait = self._gait
        if gait.lag:
            self._pending += elapsed * (self._expected - self._pending / (gait.lag * _TURN_LAG))
        predicted = pose + rotation_z(pose[2]) @ (self._pending + vector([gait.last_step, 0, 0]))
        command = steer(gait, predicted, goal, velocity)
        steps = norm(command) > gait.dead_zone.max()
        self._expected = command * gait.tracking_at(command) * steps
        return command


class Route:
    """The arc of a command, timed to start and end at rest within `walking_time`."""

    def __init__(self, gait: Gait, velocity: Array, duration: float, walking_time: float) -> None:
        self._gait, self._velocity = gait, velocity
        self._arrival = max(walking_time - gait.stopping_time, 0.6 * walking_time)
        self._ramp = min(_RAMP, self._arrival / 2)
        self._pace = duration / (self._arrival - self._ramp)
        # A policy that does not turn on the spot does turn while it steps back and forth.
        self._shuffles = not gait.turns_on_the_spot and not velocity[:2].any()
        self._shuffle_rate = math.tau * max(1, round(walking_time / _SHUFFLE_PERIOD)) / walking_time
        self._steering, self._time = Steering(gait), 0.0

    def command(self, pose: Array, time: float) -> Array:
        """What to ask of the policy, at `pose` and `time`."""
        ahead, elapsed, self._time = time + self._gait.lead, time - self._time, time
        rate = min(ahead, self._arrival - ahead, self._ramp) / self._ramp
        wanted = self._velocity * self._pace * max(rate, 0.0)
        if self._shuffles:
            wanted[0] += math.copysign(_SHUFFLE_SPEED, math.cos(self._shuffle_rate * time))
        goal = arc(self._velocity, self._path_time(time))
        return self._steering.command(pose, goal, wanted, elapsed)

    def _path_time(self, time: float) -> float:
        """How much of the command's duration is covered by then, on a trapezoid of speed."""
        time = min(time, self._arrival)
        rising, falling = min(time, self._ramp), max(time - self._arrival + self._ramp, 0.0)
        lost = (rising * (2 * self._ramp - rising) + falling**2) / (2 * self._ramp)
        return self._pace * (time - lost)
