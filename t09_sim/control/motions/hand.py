"""The `hand` command."""

from t09_sim.common.geometry import smoothstep
from t09_sim.control.commands import Hand
from t09_sim.control.controller import Controller
from t09_sim.control.ik import CLEARANCE
from t09_sim.control.motions.common import CANCELED, Job, Motion, Phase, Progress, with_detail
from t09_sim.robot.reports import Feedback, Status

_MOVING_SHARE = 0.8  # the rest of the steps let the fingers settle


def move_hand(robot: Controller, command: Hand, job: Job) -> Motion:
    side, steps = command.side, robot.config.hand.steps
    start, outcome = robot.planned_closure(side), Feedback(Status.OK)
    for step in range(1, steps + 1):
        if job.canceled:
            outcome = CANCELED
            break
        share = smoothstep(step / steps / _MOVING_SHARE)
        robot.set_closure(side, start + share * (command.close - start))
        if robot.stance and len(robot.stance.plan.clearances(within=CLEARANCE / 2)[0]):
            robot.stance.advance({}, relax=0)  # make room for fingers that near the body
        yield Progress(Phase.MOVING, step / steps)
    reached = f"the {side} hand is at closure {robot.sensed.closure(side):.2f}"
    return with_detail(outcome, reached)
