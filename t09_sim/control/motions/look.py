"""The `look` command."""

import math

from t09_sim.common.geometry import Array, smoothstep, vector, wrap_angle
from t09_sim.control.commands import Look
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import (
    CANCELED,
    NOT_STILL,
    Job,
    Motion,
    Phase,
    Progress,
    wait_for_stance,
    with_detail,
)
from t09_sim.control.motions.contact import ContactGuard
from t09_sim.robot.reports import Feedback, Status

_TURN_STEP, _FEWEST_STEPS, _SETTLING_STEPS = 0.018, 10, 15  # rad in a step, on average


def look(robot: Controller, command: Look, job: Job) -> Motion:
    stance = yield from wait_for_stance(robot, job)
    if stance is None:
        return CANCELED if job.canceled else NOT_STILL
    guard, stopped = ContactGuard(robot, stance), None
    start, goal = stance.gaze, vector([command.pitch, command.yaw])
    steps = max(math.ceil(abs(goal - start).max() / _TURN_STEP), _FEWEST_STEPS)
    for step in range(1, steps + _SETTLING_STEPS + 1):
        stopped = CANCELED if job.canceled else guard.check()
        if stopped:
            yield from guard.let_go()
            break
        stance.advance({}, gaze=start + smoothstep(step / steps) * (goal - start), relax=2.5)
        yield Progress(Phase.MOVING if step <= steps else Phase.SETTLING, min(step / steps, 1.0))
    pitch, yaw = _measure_view(robot)
    detail = f"the torso leans {pitch:+.2f} rad forwards, and is turned {yaw:+.2f} rad to the left"
    return with_detail(stopped or Feedback(Status.OK), detail)


def _measure_view(robot: Controller) -> Array:
    torso = robot.sensed.measured.pose("torso_link")
    return vector([-math.asin(torso.rotation[2, 0]), wrap_angle(torso.yaw - robot.pelvis.yaw)])
