"""The `base` command."""

import math
from collections.abc import Generator
from dataclasses import replace

from t09_sim.common.geometry import Array, norm, rotation_z, vector
from t09_sim.control.commands import Base
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import (
    CANCELED,
    Job,
    Motion,
    Progress,
    heading_into_contact,
    may_lead_out,
    with_detail,
)
from t09_sim.control.motions.straighten import straighten
from t09_sim.control.steering import Odometer, Route, arc
from t09_sim.robot.reports import Feedback

_OBSTRUCTED = Feedback("blocked", "obstacle", "stopped by an obstacle")
_BACKING_OUT = -0.3
_TOUCHING_FORCE, _DRAGGING_FORCE = 3.0, 50.0  # N
_LEAVING_TIME = 1.5  # s
_TURN_LEFT_TO_STANCE = 0.12  # rad: the hips make up this much once the feet stand


def walk(robot: Controller, command: Base, job: Job) -> Motion:
    walker = _Walk(robot, command, job)
    stopped = yield from (walker.travel() if walker.goal.any() else walker.stand())
    x, y, turn = walker.left_over().tolist()
    detail = f"left over: {x:+.3f} m forwards, {y:+.3f} m left, {turn:+.3f} rad"
    limits = _describe_limits(robot, vector([command.vx, command.vy, command.wz]))
    return replace(
        with_detail(with_detail(stopped or Feedback("ok"), detail), limits),
        remaining_translation=(x, y, 0.0),
        remaining_rotation=(0.0, 0.0, turn),
    )


class _Walk:
    def __init__(self, robot: Controller, command: Base, job: Job) -> None:
        self._robot, self._job, self._limits = robot, job, robot.config.base
        self._velocity = vector([command.vx, command.vy, command.wz])
        self._duration = job.duration_steps * robot.step_time
        self._odometer = Odometer(robot.body.pelvis)
        self._steered = Odometer(robot.steered_point)
        self.goal = arc(self._velocity, self._duration)

    def left_over(self) -> Array:
        pose = self._odometer.update(self._robot.body.pelvis)
        return rotation_z(-pose[2]) @ (self.goal - pose)

    def stand(self) -> Generator[Progress, None, Feedback | None]:
        steps = self._job.duration_steps
        for step in range(1, steps + 1):
            if self._job.canceled:
                return CANCELED
            yield Progress("moving", step / steps)
        yield from self._brake(self._limits.braking_steps)
        return None

    def travel(self) -> Generator[Progress, None, Feedback | None]:
        robot, job, limits = self._robot, self._job, self._limits
        heading = robot.body.pelvis.yaw + self.goal[2]
        spent, stopped = yield from straighten(robot, job, self._velocity)
        obstacles = ObstacleWatch(robot, self._velocity)
        if stopped := stopped or (_OBSTRUCTED if obstacles.block(self._velocity) else None):
            yield from self._brake(limits.braking_steps)
            return stopped
        steps = job.duration_steps - spent
        extra = 0 if self._velocity[:2].any() else limits.turn_extra_steps
        # The gait runs on through the first of the braking steps.
        planned, longest = steps + extra // 2 + 1, steps + extra + 1
        route = Route(robot.policy.gait, self._velocity, self._duration, planned * robot.step_time)
        robot.begin_walk(planned * robot.step_time, self._velocity)
        step = pressed = 0
        while step < planned or (
            step < longest and abs(self.left_over()[2]) > _TURN_LEFT_TO_STANCE
        ):
            pressed = pressed + 1 if obstacles.block(self._velocity) else 0
            # One step of contact can be a loose thing, kicked. A stumble never is.
            if job.canceled or pressed > (0 if robot.stumbles else 1):
                stopped = CANCELED if job.canceled else _OBSTRUCTED
                break
            pose = self._steered.update(robot.steered_point)
            robot.velocity = route.command(pose, step * robot.step_time)
            step += 1
            yield Progress("moving", min(step / planned, 1.0))
        robot.stop(None if stopped else heading)
        yield from self._brake(limits.braking_steps if stopped else limits.braking_steps - 1)
        for _ in range(0 if stopped else longest - step):
            if robot.stance and abs(self.left_over()[2]) < limits.turn_tolerance:
                break
            yield Progress("settling", 1.0)
        return stopped

    @staticmethod
    def _brake(steps: int) -> Generator[Progress, None, None]:
        for _ in range(steps):
            yield Progress("settling", 1.0)


class ObstacleWatch:
    """Tells a walk into something from one that drags itself free of what it touched at first."""

    def __init__(self, robot: Controller, velocity: Array) -> None:
        self._robot = robot
        leaves = norm(robot.push) > _TOUCHING_FORCE and may_lead_out(robot, velocity)
        self._steps_to_leave = _LEAVING_TIME / robot.step_time if leaves else 0.0

    def block(self, velocity: Array) -> bool:
        """Ask once for each action step."""
        robot, limit = self._robot, self._robot.config.base.blocked_force
        self._steps_to_leave -= 1
        if self._steps_to_leave > 0:  # on or under a top, friction is as strong as the push
            limit += _DRAGGING_FORCE + abs(robot.push[2])
        elif robot.stumbles:
            limit = 0.0
        return (
            norm(robot.push[:2]) > limit and heading_into_contact(robot, velocity) >= _BACKING_OUT
        )


def _describe_limits(robot: Controller, velocity: Array) -> str:
    """Which parts of a velocity are more than the walker can do."""
    return "; ".join(
        f"{robot.policy.name} reaches {name} = {math.copysign(top, wanted):.2f} at most"
        for name, wanted, top in zip(
            ("vx", "vy", "wz"), velocity, robot.policy.gait.top_speed(velocity), strict=True
        )
        if abs(wanted) > top
    )
