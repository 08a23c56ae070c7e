"""Walking at a velocity that someone keeps sending, as with `cmd_vel`."""

from collections.abc import Callable, Generator

import numpy as np

from t09_sim.common.geometry import Array, rotation_z, vector
from t09_sim.control.controller import Controller
from t09_sim.control.motions.base import ObstacleWatch
from t09_sim.control.motions.common import Job, Progress
from t09_sim.control.motions.straighten import straighten
from t09_sim.control.steering import MAX_ERROR, Odometer, steer

_NO_END_IN_SIGHT = 1000.0  # s


def drive(robot: Controller, wanted: Callable[[], Array | None]) -> Generator[Progress, None, bool]:
    """Until `wanted` gives None, or something is in the way. Returns whether something was."""
    limit = vector(robot.config.base.max_speed)
    if (velocity := wanted()) is None:
        return False
    _, stopped = yield from straighten(robot, Job(duration_steps=10**9), velocity)
    if stopped:
        return stopped.reason in ("hand_contact", "body_contact")
    obstacles = ObstacleWatch(robot, velocity)
    if (velocity := wanted()) is None:
        return False
    if obstacles.block(velocity):
        return True
    robot.begin_walk(_NO_END_IN_SIGHT, velocity)
    odometer, goal = Odometer(robot.steered_point), np.zeros(3)
    try:
        while (velocity := wanted()) is not None:
            if obstacles.block(velocity):
                return True
            velocity, pose = velocity.clip(-limit, limit), odometer.update(robot.steered_point)
            goal += rotation_z(goal[2]) @ velocity * robot.step_time
            # The goal waits for a robot that falls behind, so that it does not catch up later.
            goal = pose + (goal - pose).clip(-MAX_ERROR / 2, MAX_ERROR / 2)
            robot.velocity = steer(robot.policy.gait, pose, goal, velocity)
            yield Progress("moving", 0.0)
    finally:
        robot.stop()
    return False
