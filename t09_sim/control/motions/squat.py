"""The `squat` command."""

import math
from collections.abc import Generator

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, smoothstep
from t09_sim.control.commands import Squat
from t09_sim.control.controller import Controller
from t09_sim.control.ik import PalmGoal
from t09_sim.control.modes import Event
from t09_sim.control.motions.common import (
    CANCELED,
    NOT_STILL,
    Job,
    Motion,
    Phase,
    Progress,
    ramp_steps,
    wait_for_stance,
    with_detail,
)
from t09_sim.control.motions.contact import ContactGuard
from t09_sim.control.stance import Stance
from t09_sim.robot.joints import PALM_LINK, SIDES
from t09_sim.robot.reports import Feedback, Status

_ACCELERATION = 2.0  # levels / s^2
_UNDO_CHANGE, _UNDO_RAMP = 0.02, 8  # rad in one action step, and the steps to get up to that
_UNDO_FORCE = 40.0  # N
_DETOUR = "the direct way up was blocked, so it leaned or undid earlier moves"
_STEPPED = "something pressed on it, so it took two steps"
_CENTERED, _SHIFT, _SHIFT_STEPS = np.zeros(2), 0.03, 15  # m, and the steps that a shift takes


def squat(robot: Controller, command: Squat, job: Job) -> Motion:
    stance = yield from wait_for_stance(robot, job)
    if stance is None:
        return CANCELED if job.canceled else NOT_STILL
    guard, rises, note = ContactGuard(robot, stance), command.level < stance.level, ""
    stopped = yield from _change_level(robot, stance, guard, command.level, job, _CENTERED)
    if rises and stopped and stopped.status == Status.BLOCKED:
        stopped, guard = yield from _find_way_up(robot, stance, guard, command.level, job)
        note = "" if stopped else _DETOUR
        if stopped and not job.canceled and command.level == 0:
            robot.regroup(Event.PRESSED)
    if robot.stance is not stance and command.level == 0:  # the walking policy has stood it up
        stands = yield from wait_for_stance(robot, job)
        stopped, note = None if stands else NOT_STILL, _STEPPED
        stance = robot.stance or stance
        guard = ContactGuard(robot, stance)
    for _ in range(robot.config.squat.settling_steps):
        # A robot that has got up stays up, even if it brushes against something.
        stopped = stopped or guard.check()
        if stopped and not (rises and stance.level == command.level):
            guard.back_off()
        yield Progress(Phase.SETTLING, 1.0)
    if stance.level == 0:
        stance.forget_trail()
    height = robot.pelvis.position[2]
    detail = f"at crouch level {robot.level:.2f}, with the pelvis {height:.2f} m high"
    return with_detail(with_detail(stopped or Feedback(Status.OK), detail), note)


def _find_way_up(
    robot: Controller, stance: Stance, guard: ContactGuard, goal: float, job: Job
) -> Generator[Progress, None, tuple[Feedback | None, ContactGuard]]:
    """Rise with the weight shifted away from what is in the way, or the way that led down."""
    push, ahead = robot.pushes.total[:2], rotation_z(stance.plan.pelvis.yaw)[:2, 0]
    # Under a table, the push is mostly friction, and tells little.
    directions = (push / max(norm(push), 1e-9), ahead, -ahead)
    undone, is_last = 0, False
    while True:
        for direction in directions:
            yield from guard.let_go()
            guard = ContactGuard(robot, stance)
            stopped = yield from _change_level(robot, stance, guard, goal, job, _SHIFT * direction)
            if not stopped or job.canceled or robot.stance is not stance:
                return stopped, guard
        if is_last:
            return stopped, guard
        undone = max(4 * undone, 4)
        mark = stance.earlier_mark(undone)
        is_last = mark == 0
        yield from guard.let_go()
        yield from _undo(robot, stance, mark, goal, job)


def _change_level(
    robot: Controller, stance: Stance, guard: ContactGuard, goal: float, job: Job, shift: Array
) -> Generator[Progress, None, Feedback | None]:
    first_shift = stance.shift
    start = stance.level
    travel = abs(goal - start)
    steps = max(
        job.duration_steps,
        math.ceil(travel * robot.config.squat.full_travel_time / robot.step_time - 1e-9),
        ramp_steps(travel, _ACCELERATION, robot.step_time),
    )

    # Palms follow the shoulders up, down and along, but not inwards, where the knees are.
    forwards_and_up = rotation_z(stance.plan.pelvis.yaw)[:, ::2]

    def shoulder(side: str) -> Array:
        position = stance.plan.pose(f"{side}_shoulder_roll_link").position
        return forwards_and_up @ (position @ forwards_and_up)

    palms = {side: stance.plan.pose(PALM_LINK[side]) for side in SIDES}
    offsets = {side: palms[side].position - shoulder(side) for side in SIDES}
    for step in range(1, steps + 1):
        stopped = CANCELED if job.canceled else guard.check()
        if stopped:
            return stopped
        if travel:
            goals = {
                side: PalmGoal(Pose(shoulder(side) + offsets[side], palms[side].quat))
                for side in SIDES
                if side not in robot.pins.sides
            }
            level = start + smoothstep(step / steps) * (goal - start)
            share = smoothstep(step / min(steps, _SHIFT_STEPS))
            stance.shift = first_shift + share * (shift - first_shift)
            stance.advance(goals, level=goal if step == steps else level)
        yield Progress(Phase.MOVING, step / steps)
    return None


def _undo(
    robot: Controller, stance: Stance, mark: int, goal: float, job: Job
) -> Generator[Progress, None, None]:
    """Retrace to `mark`, or until the level is `goal`. That way may brush past things."""
    step, limit = 0, _UNDO_FORCE + np.abs(robot.pushes.on_parts).max()
    while not job.canceled and stance.level > goal and np.abs(robot.pushes.on_parts).max() < limit:
        step += 1
        if not stance.retrace(mark, _UNDO_CHANGE * min(step / _UNDO_RAMP, 1)):
            return
        yield Progress(Phase.MOVING, 0.0)
