"""The `base` command."""

import math
from collections.abc import Generator
from dataclasses import replace

from t09_sim.common.geometry import Array, rotation_z, vector
from t09_sim.control.commands import Base
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import (
    CANCELED,
    Job,
    Motion,
    Phase,
    Progress,
    with_detail,
)
from t09_sim.control.motions.straighten import straighten
from t09_sim.control.motions.walking import Pilot, walk_with
from t09_sim.control.steering import Odometer, Route, arc
from t09_sim.robot.reports import Feedback, Status

OBSTRUCTED = Feedback(Status.BLOCKED, "obstacle", "stopped by an obstacle")
_TURN_LEFT_TO_STANCE = 0.12  # rad: the hips make up this much once the feet stand


def walk(robot: Controller, command: Base, job: Job) -> Motion:
    velocity = vector([command.vx, command.vy, command.wz])
    pilot = _ArcPilot(robot, velocity, job)
    stopped = yield from (_travel(robot, pilot, job) if pilot.goal.any() else _stand(robot, job))
    feedback = with_left_over(stopped or Feedback(Status.OK), pilot.left_over())
    return with_detail(feedback, _describe_limits(robot, velocity))


def with_left_over(feedback: Feedback, way: Array) -> Feedback:
    x, y, turn = way.tolist()
    detail = f"left over: {x:+.3f} m forwards, {y:+.3f} m left, {turn:+.3f} rad"
    return replace(
        with_detail(feedback, detail),
        remaining_translation=(x, y, 0.0),
        remaining_rotation=(0.0, 0.0, turn),
    )


class _ArcPilot(Pilot):
    """Along the arc that a steady velocity makes, in the command's time."""

    def __init__(self, robot: Controller, velocity: Array, job: Job) -> None:
        self._robot, self._job, self._velocity = robot, job, velocity
        self._odometer, self._steered = Odometer(robot.pelvis), Odometer(robot.steered_point)
        self.goal = arc(velocity, job.duration_steps * robot.step_time)
        self._heading = robot.pelvis.yaw + self.goal[2]

    def plan(self, steps: int) -> None:
        """For the steps of the duration that are left."""
        robot = self._robot
        extra = 0 if self._velocity[:2].any() else robot.config.base.turn_extra_steps
        # The gait runs on through the first of the braking steps.
        self._planned, self._step = steps + extra // 2 + 1, 0
        self.steps_left, self.duration = steps + extra + 1, self._planned * robot.step_time
        commanded = self._job.duration_steps * robot.step_time
        self._route = Route(robot.policy.gait, self._velocity, commanded, self.duration)

    @property
    def direction(self) -> Array:
        return self._velocity

    @property
    def final_heading(self) -> float | None:
        return self._heading if self.has_arrived else None

    @property
    def has_arrived(self) -> bool:
        if self._step < self._planned:
            return False
        return not self.steps_left or abs(self.left_over()[2]) <= _TURN_LEFT_TO_STANCE

    def steer(self) -> Array | None:
        if self.has_arrived or self._job.canceled:
            return None
        pose = self._steered.update(self._robot.steered_point)
        velocity = self._route.command(pose, self._step * self._robot.step_time)
        self._step, self.steps_left = self._step + 1, self.steps_left - 1
        self.progress = min(self._step / self._planned, 1.0)
        return velocity

    def left_over(self) -> Array:
        pose = self._odometer.update(self._robot.pelvis)
        return rotation_z(-pose[2]) @ (self.goal - pose)


def _stand(robot: Controller, job: Job) -> Generator[Progress, None, Feedback | None]:
    for step in range(1, job.duration_steps + 1):
        if job.canceled:
            return CANCELED
        yield Progress(Phase.MOVING, step / job.duration_steps)
    yield from _brake(robot.config.base.braking_steps)
    return None


def _travel(
    robot: Controller, pilot: _ArcPilot, job: Job
) -> Generator[Progress, None, Feedback | None]:
    limits = robot.config.base
    spent, stopped = yield from straighten(robot, job, pilot.direction)
    if not stopped:
        pilot.plan(job.duration_steps - spent)
        if (yield from walk_with(robot, pilot)):
            stopped = OBSTRUCTED
        elif not pilot.has_arrived:
            stopped = CANCELED
    if stopped:
        yield from _brake(limits.braking_steps)
        return stopped
    yield from _brake(limits.braking_steps - 1)
    for _ in range(pilot.steps_left):
        if robot.stance and abs(pilot.left_over()[2]) < limits.turn_tolerance:
            break
        yield Progress(Phase.SETTLING, 1.0)
    return None


def _brake(steps: int) -> Generator[Progress, None, None]:
    for _ in range(steps):
        yield Progress(Phase.SETTLING, 1.0)


def _describe_limits(robot: Controller, velocity: Array) -> str:
    """Which parts of a velocity are more than the walker can do."""
    return "; ".join(
        f"{robot.policy.name} reaches {name} = {math.copysign(top, wanted):.2f} at most"
        for name, wanted, top in zip(
            ("vx", "vy", "wz"), velocity, robot.policy.gait.top_speed(velocity), strict=True
        )
        if abs(wanted) > top
    )
