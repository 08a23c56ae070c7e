"""Getting from a reach into a posture that a walking policy can take over."""

from collections.abc import Generator

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, smoothstep, vector
from t09_sim.control.carry import DRAW_IN_STEP, shift_into_box
from t09_sim.control.controller import Controller
from t09_sim.control.ik import CLEARANCE, PalmGoal
from t09_sim.control.motions.common import CANCELED, Job, Phase, Progress
from t09_sim.control.motions.contact import ContactGuard, may_lead_out
from t09_sim.robot.joints import PALM_LINK, SIDES
from t09_sim.robot.reports import Feedback, Status

_SLACK = 0.03  # m that a palm may be outside the carrying box
_STEPS, _SPARE_STEPS = 14, 25
_LEAST_GAIN = 2e-4  # rad in one action step
_TANGLED = Feedback(
    Status.BLOCKED, "own_body", "an arm keeps the body from straightening; move it aside"
)
_NOT_READY = Feedback(
    Status.BLOCKED,
    "balance",
    "the time went on straightening up and drawing the hands in; walk again",
)


def straighten(
    robot: Controller, job: Job, velocity: Array
) -> Generator[Progress, None, tuple[int, Feedback | None]]:
    """Returns the steps of the walk's duration that this took, and why not to walk, if so."""
    stance = robot.stance
    if stance is None:
        return 0, None
    starts = {side: stance.plan.pose(PALM_LINK[side]) for side in SIDES}
    box = vector(robot.config.base.carry_box)
    shifts = {side: shift_into_box(stance, side, box) for side in SIDES}
    shifts |= {side: np.zeros(3) for side in robot.pins.sides}
    far = max(map(norm, shifts.values()))
    if far < _SLACK and (stance.lean < robot.policy.gait.max_lean or not stance.is_centered):
        return 0, None
    guard, steps = ContactGuard(robot, stance), max(_STEPS, round(far / DRAW_IN_STEP))
    lean = stance.undoable_lean
    for step in range(steps + _SPARE_STEPS):
        before, lean = lean, stance.undoable_lean
        if step >= steps and lean < robot.policy.gait.max_lean:
            return step, None
        is_stalled = step > steps + 1 and abs(before - lean) < _LEAST_GAIN
        if is_stalled and not stance.plan.has_gap_under(2 * CLEARANCE):
            return step, None  # the rest comes from where the feet stand, so only steps undo it
        if step + 1 >= job.duration_steps:
            return step, _NOT_READY
        if job.canceled or robot.stance is not stance:
            return step, CANCELED if job.canceled else None
        if blocked := guard.check():
            # The walk itself makes the room, if it does not lead into what is in the way.
            if guard.is_touching and may_lead_out(robot, velocity):
                return step, None
            yield from guard.let_go()
            return step, blocked
        share = smoothstep((step + 1) / steps)
        palms = {
            side: PalmGoal(
                Pose(start.position + share * shifts[side], start.quat), free=far >= _SLACK
            )
            for side, start in starts.items()
        }
        stance.advance(palms if step < steps else {}, relax=2.5)
        yield Progress(Phase.WAITING, 0.0)
    return steps + _SPARE_STEPS, _TANGLED
