"""The `squat` command."""

import math

from t09_sim.common.geometry import Array, Pose, rotation_z, smoothstep
from t09_sim.robot.commands import Squat
from t09_sim.robot.controller import Controller
from t09_sim.robot.ik import PalmGoal
from t09_sim.robot.joints import PALM_LINK, SIDES
from t09_sim.robot.motions.common import (
    CANCELED,
    NOT_STILL,
    ContactGuard,
    Job,
    Motion,
    Progress,
    ramp_steps,
    wait_for_stance,
    with_detail,
)
from t09_sim.robot.reports import Feedback

_ACCELERATION = 2.0  # levels / s^2


def squat(robot: Controller, command: Squat, job: Job) -> Motion:
    limits = robot.config.squat
    stance = yield from wait_for_stance(robot, job)
    if stance is None:
        return CANCELED if job.canceled else NOT_STILL
    guard, start = ContactGuard(robot, stance), stance.level
    travel = abs(command.level - start)
    steps = max(
        job.duration_steps,
        math.ceil(travel * limits.full_travel_time / robot.step_time - 1e-9),
        ramp_steps(travel, _ACCELERATION, robot.step_time),
    )

    # Palms follow the shoulders up, down and along, but not inwards, where the knees are.
    forwards_and_up = rotation_z(stance.plan.pelvis.yaw)[:, ::2]

    def shoulder(side: str) -> Array:
        position = stance.plan.pose(f"{side}_shoulder_roll_link").position
        return forwards_and_up @ (position @ forwards_and_up)

    palms = {side: stance.plan.pose(PALM_LINK[side]) for side in SIDES}
    offsets = {side: palms[side].position - shoulder(side) for side in SIDES}
    stopped = None
    for step in range(1, steps + 1):
        if stopped := CANCELED if job.canceled else guard.check():
            break
        if travel:
            goals = {
                side: PalmGoal(Pose(shoulder(side) + offsets[side], palms[side].quat))
                for side in SIDES
            }
            level = start + smoothstep(step / steps) * (command.level - start)
            stance.advance(goals, level=command.level if step == steps else level)
        yield Progress("moving", step / steps)
    for _ in range(limits.settling_steps):
        if stopped := stopped or guard.check():
            guard.back_off()
        yield Progress("settling", 1.0)
    height = robot.body.pelvis.position[2]
    detail = f"at crouch level {stance.level:.2f}, with the pelvis {height:.2f} m high"
    return with_detail(stopped or Feedback("ok"), detail)
