"""Getting from a reach into a posture that a walking policy can take over."""

from collections.abc import Generator

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, smoothstep, vector
from t09_sim.robot.controller import Controller
from t09_sim.robot.ik import PalmGoal
from t09_sim.robot.joints import PALM_LINK, SIDES
from t09_sim.robot.motions.common import CANCELED, ContactGuard, Job, Progress
from t09_sim.robot.reports import Feedback
from t09_sim.robot.stance import Stance

_MAX_LEAN = 0.2  # rad on any joint of legs and waist
_SLACK = 0.03  # m that a palm may be outside the carrying box
_STEPS, _SPARE_STEPS = 14, 25
_TANGLED = Feedback(
    "blocked", "own_body", "an arm keeps the body from straightening; move it aside"
)
_NOT_READY = Feedback(
    "blocked", "balance", "the time went on straightening up and drawing the hands in; walk again"
)


def straighten(
    robot: Controller, job: Job
) -> Generator[Progress, None, tuple[int, Feedback | None]]:
    """Returns the steps of the walk's duration that this took, and why not to walk, if so."""
    stance = robot.stance
    if stance is None:
        return 0, None
    starts = {side: stance.plan.pose(PALM_LINK[side]) for side in SIDES}
    shifts = {side: _into_box(robot, stance, side) for side in SIDES}
    far = max(map(norm, shifts.values()))
    if far < _SLACK and (stance.lean < _MAX_LEAN or not stance.is_centered):
        return 0, None
    guard, steps = ContactGuard(robot, stance), max(_STEPS, round(far / 0.012))
    for step in range(steps + _SPARE_STEPS):
        if step >= steps and stance.lean < _MAX_LEAN:
            return step, None
        if step + 1 >= job.duration_steps:
            return step, _NOT_READY
        if stopped := CANCELED if job.canceled else guard.check():
            return step, stopped
        share = smoothstep((step + 1) / steps)
        palms = {
            side: PalmGoal(
                Pose(start.position + share * shifts[side], start.quat), free=far >= _SLACK
            )
            for side, start in starts.items()
        }
        stance.advance(palms if step < steps else {}, relax=2.5)
        yield Progress("waiting", 0.0)
    return steps + _SPARE_STEPS, _TANGLED


def _into_box(robot: Controller, stance: Stance, side: str) -> Array:
    """The shift that brings a palm to where it does not pull the walk off course."""
    axes = rotation_z(stance.plan.pelvis.yaw) * [1, -1 if side == "left" else 1, 1]
    local = (stance.plan.pose(PALM_LINK[side]).position - [*stance.center, 0]) @ axes
    low, high = vector(robot.config.base.carry_box).T
    return vector(axes @ (np.clip(local, low, high) - local))
