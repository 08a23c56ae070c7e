"""Walking at a velocity that someone keeps sending, as with `cmd_vel`."""

from collections.abc import Callable

import numpy as np

from t09_sim.common.geometry import Array, rotation_z, vector
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import Job
from t09_sim.control.motions.straighten import straighten
from t09_sim.control.motions.walking import Pilot, Walk, walk_with
from t09_sim.control.steering import MAX_ERROR, Odometer, steer

Wish = Callable[[], Array | None]


def drive(robot: Controller, wanted: Wish) -> Walk:
    """Until `wanted` gives None, or something is in the way."""
    velocity = wanted()
    if velocity is None:
        return False
    _, stopped = yield from straighten(robot, Job(duration_steps=10**9), velocity)
    if stopped:
        return stopped.reason in ("hand_contact", "body_contact")
    if wanted() is None:
        return False
    return (yield from walk_with(robot, _VelocityPilot(robot, wanted)))


class _VelocityPilot(Pilot):
    def __init__(self, robot: Controller, wanted: Wish) -> None:
        self._robot, self._wanted = robot, wanted
        self._limit = vector(robot.config.base.max_speed)
        self._odometer, self._goal = Odometer(robot.steered_point), np.zeros(3)

    @property
    def direction(self) -> Array:
        return vector(self._wanted())

    def steer(self) -> Array | None:
        robot, velocity = self._robot, self._wanted()
        if velocity is None:
            return None
        velocity = velocity.clip(-self._limit, self._limit)
        pose = self._odometer.update(robot.steered_point)
        goal = self._goal + rotation_z(self._goal[2]) @ velocity * robot.step_time
        # The goal waits for a robot that falls behind, so that it does not catch up later.
        self._goal = pose + (goal - pose).clip(-MAX_ERROR / 2, MAX_ERROR / 2)
        return steer(robot.policy.gait, pose, self._goal, velocity)
