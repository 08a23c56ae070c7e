"""Steers a walking policy by the motion that it really makes. Poses are (x, y, heading)."""

import math

import numpy as np

from t09_sim.common.geometry import Array, Pose, rotation_z, vector, wrap_angle
from t09_sim.robot.policies.protocol import WalkingPolicy

_GAINS = vector([1.6, 2.0, 2.4])  # 1/s
MAX_ERROR = vector([0.25, 0.2, 0.6])
_MAX_COMMAND = vector([0.9, 0.8, 1.0])  # within what the policies were trained on
_LEAD = 0.43  # s by which a gait lags behind its command
_RAMP = 0.29  # s to speed up, and to slow down
_EARLY = 0.57  # s: arriving early leaves the last footfall to bring the feet side by side
_SHUFFLE_SPEED, _SHUFFLE_PERIOD = 0.3, 1.6


def arc(velocity: Array, time: float) -> Array:
    """The pose after `time` at a constant (vx, vy, wz), from the origin."""
    angle = velocity[2] * time
    chord = time * (math.sin(angle / 2) / (angle / 2) if abs(angle) > 1e-9 else 1.0)
    return vector([*(chord * rotation_z(angle / 2)[:2, :2] @ velocity[:2]), angle])


def steer(policy: WalkingPolicy, pose: Array, goal: Array, velocity: Array) -> Array:
    """What to ask of the policy at `pose`, in order to be at `goal` and move at `velocity`."""
    error = (rotation_z(-pose[2]) @ (goal - pose)).clip(-MAX_ERROR, MAX_ERROR)
    return vector(
        np.clip((velocity + _GAINS * error) / policy.tracking, -_MAX_COMMAND, _MAX_COMMAND)
    )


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


class Route:
    """The arc of a command, timed to start and end at rest within `walking_time`."""

    def __init__(
        self, policy: WalkingPolicy, velocity: Array, duration: float, walking_time: float
    ) -> None:
        self._policy, self._velocity = policy, velocity
        self._arrival = max(walking_time - _EARLY, 0.6 * walking_time)
        self._ramp = min(_RAMP, self._arrival / 2)
        self._pace = duration / (self._arrival - self._ramp)
        # A policy that does not turn on the spot does turn while it steps back and forth.
        self._shuffles = not policy.turns_on_the_spot and not velocity[:2].any()
        self._shuffle_rate = math.tau * max(1, round(walking_time / _SHUFFLE_PERIOD)) / walking_time

    def command(self, pose: Array, time: float) -> Array:
        """What to ask of the policy, at `pose` and `time`."""
        ahead = time + _LEAD
        rate = min(ahead, self._arrival - ahead, self._ramp) / self._ramp
        wanted = self._velocity * self._pace * max(rate, 0.0)
        if self._shuffles:
            wanted[0] += math.copysign(_SHUFFLE_SPEED, math.cos(self._shuffle_rate * time))
        return steer(self._policy, pose, arc(self._velocity, self._path_time(time)), wanted)

    def _path_time(self, time: float) -> float:
        """How much of the command's duration is covered by then, on a trapezoid of speed."""
        time = min(time, self._arrival)
        rising, falling = min(time, self._ramp), max(time - self._arrival + self._ramp, 0.0)
        lost = (rising * (2 * self._ramp - rising) + falling**2) / (2 * self._ramp)
        return self._pace * (time - lost)
