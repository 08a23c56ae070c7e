"""Takes one palm or both along straight lines, for `eef` and `reach`."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, smoothstep
from t09_sim.control.controller import Controller
from t09_sim.control.ik import CLEARANCE, PalmGoal
from t09_sim.control.motions.common import (
    CANCELED,
    NOT_STILL,
    Job,
    Motion,
    Phase,
    Progress,
    as_vector,
    ramp_steps,
    wait_for_stance,
    with_detail,
)
from t09_sim.control.motions.contact import ContactGuard
from t09_sim.control.stance import Stance
from t09_sim.robot.joints import PALM_LINK, SIDES
from t09_sim.robot.kinematics import blend_poses, pose_error
from t09_sim.robot.reports import Feedback, Status

_ACCELERATION = 2.0  # m/s^2
_METRES_PER_RADIAN = 0.1  # to weigh a turn against a shift
_MAX_LAG = 0.012  # the path waits for a plan that is this far behind it
_MIN_CATCH_UP = 0.0005  # in one step; less means that the plan is stuck
_CORRECTION_GAIN = 0.25
_MAX_CORRECTION = 0.02


@dataclass(frozen=True, eq=False)
class PalmOrder:
    """Poses in the world by side, and how to get there."""

    targets: dict[str, Pose]
    axes: Array  # along which the feedback says what is left
    position_only: bool = False
    leans: bool = True
    force: float = 0.0


def move_palms(robot: Controller, order: PalmOrder, job: Job) -> Motion:
    limits = robot.config.eef
    stance = yield from wait_for_stance(robot, job)
    stopped: Feedback | None = CANCELED if job.canceled else NOT_STILL
    reach = _Reach(robot, stance, order) if stance else None
    if reach:
        stopped = yield from reach.follow_path(job)
        stopped = yield from reach.settle(stopped)

    errors, details = [], []
    for side, target in order.targets.items():
        error = pose_error(target, robot.sensed.palm(side))
        if order.position_only:
            error[3:] = 0
        turn = "" if order.position_only else f" and {norm(error[3:]):.2f} rad"
        details.append(f"the {side} palm is {norm(error[:3]) * 1000:.0f} mm{turn} from its target")
        errors.append(error)
    missed = any(
        norm(it[:3]) > limits.position_tolerance or norm(it[3:]) > limits.angle_tolerance
        for it in errors
    )
    if reach and missed and not stopped:
        stopped = reach.explain_miss()
    detail, worst = ", and ".join(details), max(errors, key=_weigh)
    if stopped:
        detail += ", which it has not reached" if missed else ", which it has reached"
    return replace(
        with_detail(stopped or Feedback(Status.OK), detail),
        remaining_translation=as_vector(worst[:3] @ order.axes),
        remaining_rotation=as_vector(worst[3:] @ order.axes),
    )


def _weigh(error: Array) -> float:
    return norm(error[:3]) + norm(error[3:]) * _METRES_PER_RADIAN


class _Reach:
    def __init__(self, robot: Controller, stance: Stance, order: PalmOrder) -> None:
        self._robot, self._stance, self._order, self._targets = robot, stance, order, order.targets
        way = np.sum(list(self._misses().values()), axis=0)
        self._guard = ContactGuard(robot, stance, way, order.force)
        self._held = {side: PalmGoal(stance.plan.pose(PALM_LINK[side])) for side in SIDES}

    def follow_path(self, job: Job) -> Generator[Progress, None, Feedback | None]:
        steps = max(job.duration_steps, *map(self._steps_for, self._errors(self._targets)))
        step, lag = 0, 0.0
        while step < steps or lag > _MAX_LAG:
            stopped = CANCELED if job.canceled else self._guard.check()
            if stopped:
                return stopped
            waiting = lag > _MAX_LAG
            if not waiting:
                step += 1
            goals = {
                side: blend_poses(self._held[side].pose, target, smoothstep(step / steps))
                for side, target in self._targets.items()
            }
            self._advance(goals, relax=not waiting)
            before, lag = lag, max(map(_weigh, self._errors(goals)))
            yield Progress(Phase.MOVING, step / steps)
            if waiting and lag > before - _MIN_CATCH_UP:
                return self._out_of_reach()
        return None

    def settle(self, stopped: Feedback | None) -> Generator[Progress, None, Feedback | None]:
        """Come to rest, and take out what the plan does not know: sag, a load, soft contacts."""
        steps = self._robot.config.eef.settling_steps
        offsets = {side: np.zeros(3) for side in self._targets}
        for step in range(steps):
            blocked = self._guard.check()
            if blocked and not (stopped and stopped.status == Status.BLOCKED):
                stopped = blocked
            if stopped:
                if stopped.status == Status.BLOCKED:
                    self._guard.back_off()
            elif step < 0.8 * steps and not self._guard.is_touching:
                if step >= 0.2 * steps:
                    self._correct(offsets)
                goals = {
                    side: Pose(target.position + offsets[side], target.quat)
                    for side, target in self._targets.items()
                }
                self._advance(goals, relax=False)
            yield Progress(Phase.SETTLING, 1.0)
        return stopped

    def explain_miss(self) -> Feedback:
        if self._robot.pushes.handling.squeezes:
            return Feedback(Status.BLOCKED, "holding", "the hands press on what is between them")
        if self._guard.is_touching:
            return Feedback(Status.BLOCKED, "hand_contact", "the robot rests against something")
        return self._out_of_reach()

    def _correct(self, offsets: dict[str, Array]) -> None:
        misses = self._misses()
        if self._robot.pushes.handling.squeezes:  # what keeps them apart is meant
            misses = dict.fromkeys(misses, np.mean(list(misses.values()), axis=0))
        for side, miss in misses.items():
            offset = offsets[side] + _CORRECTION_GAIN * miss
            offsets[side] = offset.clip(-_MAX_CORRECTION, _MAX_CORRECTION)

    def _steps_for(self, way: Array) -> int:
        limits = self._robot.config.eef
        return max(
            math.ceil(norm(way[:3]) / limits.step_distance),
            math.ceil(norm(way[3:]) / limits.step_angle),
            ramp_steps(_weigh(way), _ACCELERATION, self._robot.step_time),
        )

    def _out_of_reach(self) -> Feedback:
        if self._stance.plan.has_gap_under(CLEARANCE + 0.002):
            return Feedback(Status.UNREACHABLE, "own_body", "the robot's own body is in the way")
        how = "without losing balance" if self._order.leans else "without a lean"
        return Feedback(Status.UNREACHABLE, "out_of_reach", f"out of reach {how}")

    def _advance(self, poses: dict[str, Pose], *, relax: bool) -> None:
        order = self._order
        goals = {side: PalmGoal(it, order.leans, order.position_only) for side, it in poses.items()}
        self._stance.advance(self._held | goals, relax=1.0 if relax and order.leans else 0.0)

    def _misses(self) -> dict[str, Array]:
        """From where the palms really are."""
        palm = self._robot.sensed.palm
        return {side: it.position - palm(side).position for side, it in self._targets.items()}

    def _errors(self, goals: dict[str, Pose]) -> list[Array]:
        """From where the plan has them."""
        plan = self._stance.plan
        errors = [pose_error(goal, plan.pose(PALM_LINK[side])) for side, goal in goals.items()]
        for error in errors if self._order.position_only else ():
            error[3:] = 0
        return errors
