"""The `eef` command."""

import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from t09_sim.common.geometry import (
    Array,
    Pose,
    norm,
    rotation_from_rpy,
    rotation_z,
    smoothstep,
    vector,
)
from t09_sim.control.commands import Eef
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


def move_palm(robot: Controller, command: Eef, job: Job) -> Motion:
    limits, side = robot.config.eef, command.arm
    if math.hypot(*command.dpos) > limits.max_distance or max(map(abs, command.drpy)) > math.pi:
        return Feedback(
            Status.UNREACHABLE,
            "beyond_any_reach",
            f"a dpos over {limits.max_distance:g} m or a drpy over pi is beyond any reach",
            remaining_translation=command.dpos,
        )
    # Relative to the state that the agent last saw, even if the robot has yet to come to rest.
    axes = rotation_z(robot.pelvis.yaw) if command.frame == "base" else np.eye(3)
    palm = robot.sensed.palm(side)
    turn = axes @ rotation_from_rpy(command.drpy) @ axes.T
    target = Pose.from_rotation(palm.position + axes @ vector(command.dpos), turn @ palm.rotation)

    stance = yield from wait_for_stance(robot, job)
    stopped: Feedback | None = CANCELED if job.canceled else NOT_STILL
    reach = _Reach(robot, stance, command, target) if stance else None
    if reach:
        stopped = yield from reach.follow_path(job)
        stopped = yield from reach.settle(stopped)

    error = pose_error(target, robot.sensed.palm(side))
    shift, twist = error[:3], error[3:] if command.orient == "hold" else np.zeros(3)
    missed = norm(shift) > limits.position_tolerance or norm(twist) > limits.angle_tolerance
    if reach and missed and not stopped:
        stopped = reach.explain_miss()
    detail = f"the {side} palm is {norm(shift) * 1000:.0f} mm"
    if command.orient == "hold":
        detail += f" and {norm(twist):.2f} rad"
    detail += " from its target"
    if stopped:
        detail += ", which it has not reached" if missed else ", which it has reached"
    return replace(
        with_detail(stopped or Feedback(Status.OK), detail),
        remaining_translation=as_vector(shift @ axes),
        remaining_rotation=as_vector(twist @ axes),
    )


class _Reach:
    def __init__(self, robot: Controller, stance: Stance, command: Eef, target: Pose) -> None:
        self._robot, self._stance, self._target = robot, stance, target
        self._side, self._free = command.arm, command.orient == "free"
        self._guard = ContactGuard(
            robot, stance, target.position - robot.sensed.palm(command.arm).position
        )
        self._held = {side: PalmGoal(stance.plan.pose(PALM_LINK[side])) for side in SIDES}

    def follow_path(self, job: Job) -> Generator[Progress, None, Feedback | None]:
        limits, start = self._robot.config.eef, self._held[self._side].pose
        way = self._error(self._target)
        distance, angle = norm(way[:3]), norm(way[3:])
        steps = max(
            job.duration_steps,
            math.ceil(distance / limits.step_distance),
            math.ceil(angle / limits.step_angle),
            ramp_steps(distance + angle * _METRES_PER_RADIAN, _ACCELERATION, self._robot.step_time),
        )
        step, lag = 0, 0.0
        while step < steps or lag > _MAX_LAG:
            stopped = CANCELED if job.canceled else self._guard.check()
            if stopped:
                return stopped
            waiting = lag > _MAX_LAG
            if not waiting:
                step += 1
            goal = blend_poses(start, self._target, smoothstep(step / steps))
            self._advance(goal, relax=not waiting)
            error, before = self._error(goal), lag
            lag = norm(error[:3]) + norm(error[3:]) * _METRES_PER_RADIAN
            yield Progress(Phase.MOVING, step / steps)
            if waiting and lag > before - _MIN_CATCH_UP:
                return self._out_of_reach()
        return None

    def settle(self, stopped: Feedback | None) -> Generator[Progress, None, Feedback | None]:
        """Come to rest, and take out what the plan does not know: sag, a load, soft contacts."""
        steps, offset = self._robot.config.eef.settling_steps, np.zeros(3)
        for step in range(steps):
            if blocked := self._guard.check():
                stopped = stopped if stopped and stopped.status == Status.BLOCKED else blocked
            if stopped:
                if stopped.status == Status.BLOCKED:
                    self._guard.back_off()
            elif step < 0.8 * steps and not self._guard.is_touching:
                miss = self._target.position - self._robot.sensed.palm(self._side).position
                if step >= 0.2 * steps:
                    offset += _CORRECTION_GAIN * miss
                offset = offset.clip(-_MAX_CORRECTION, _MAX_CORRECTION)
                self._advance(Pose(self._target.position + offset, self._target.quat), relax=False)
            yield Progress(Phase.SETTLING, 1.0)
        return stopped

    def explain_miss(self) -> Feedback:
        if self._guard.is_touching:
            return Feedback(Status.BLOCKED, "hand_contact", "the robot rests against something")
        return self._out_of_reach()

    def _out_of_reach(self) -> Feedback:
        if self._stance.plan.has_gap_under(CLEARANCE + 0.002):
            return Feedback(Status.UNREACHABLE, "own_body", "the robot's own body is in the way")
        return Feedback(Status.UNREACHABLE, "out_of_reach", "out of reach without losing balance")

    def _advance(self, pose: Pose, *, relax: bool) -> None:
        goal = PalmGoal(pose, leads=True, free=self._free)
        self._stance.advance({**self._held, self._side: goal}, relax=float(relax))

    def _error(self, goal: Pose) -> Array:
        error = pose_error(goal, self._stance.plan.pose(PALM_LINK[self._side]))
        if self._free:
            error[3:] = 0
        return error
