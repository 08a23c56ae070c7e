"""A hand as a gripper with one joint, whose position is the angle of the index finger's first."""

import math
from collections.abc import Generator

from t09_sim.control.controller import Controller
from t09_sim.robot.joints import hand_for
from t09_sim.robot.reports import Feedback, Status

STALLED = "stalled"
_INDEX_0 = 5  # among a hand's joints
_PACE = 1.25  # as that of the command `hand`
_TOLERANCE, _STILL, _STALL_TIME = 0.03, 0.002, 0.3  # of the closure: in all, and in a step; s


def gripper_position(robot: Controller, side: str) -> float:
    return float(robot.sensed.fingers[side].angles(robot.sensed.closure(side))[_INDEX_0])


def move_gripper(robot: Controller, side: str, position: float) -> Generator[None, None, Feedback]:
    """Either sign closes either hand. One that has stalled on a thing keeps its grip."""
    hand = robot.config.hand
    opened, closed = (abs(hand_for(side, it)[_INDEX_0]) for it in (hand.open, hand.closed))
    goal = min(max((abs(position) - opened) / (closed - opened or 1.0), 0.0), 1.0)
    closure, time_still = robot.sensed.closure(side), 0.0
    while time_still < _STALL_TIME:
        left = goal - robot.planned_closure(side)
        if not left and abs(goal - closure) < _TOLERANCE:
            return Feedback(Status.OK)
        robot.set_closure(side, goal - math.copysign(max(abs(left) - _PACE / hand.steps, 0), left))
        yield
        before, closure = closure, robot.sensed.closure(side)
        is_still = not left and abs(closure - before) < _STILL
        time_still = time_still + robot.step_time if is_still else 0.0
    return Feedback(Status.OK, STALLED)
