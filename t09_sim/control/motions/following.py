"""Follows a stream of setpoints, within the limits that the commands have."""

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, vector
from t09_sim.control.controller import Controller
from t09_sim.control.ik import CLEARANCE, PalmGoal
from t09_sim.control.modes import Event, Mode
from t09_sim.control.motions.contact import BACK_OFF_CHANGE, TOUCHING_FORCE, ContactGuard
from t09_sim.control.motions.setpoint_walk import SetpointWalk
from t09_sim.control.pacing import Pacer
from t09_sim.control.stance import Stance
from t09_sim.robot.joints import SIDES
from t09_sim.robot.kinematics import moved_pose, pose_error
from t09_sim.robot.setpoints import CLOSURE, LEVEL, PALM, VELOCITY, seen_from

HELD_BACK = {
    "crouched": "it does not walk while crouched",
    "obstacle": "an obstacle stopped the walk",
    "contact": "a contact stopped a palm or the body",
    "balance": "it stopped to keep balance",
    "reach": "a palm's target is out of reach",
    "carry": "a walk keeps the palms near the body",
    "speed": "a target is ahead of what the speed limits allow",
}
_UPRIGHT = 0.02  # a lower crouch level is 0, which a learned policy would never hit exactly
_PEAK = 1.5  # a command's top speed over its mean speed
_PALM_ACCELERATION, _TURN_ACCELERATION, _LEVEL_ACCELERATION = 2.5, 15.0, 2.0  # per s^2
_CLOSURE_STEPS, _GRIP, _FINGER_SAG = 8, 0.04, 0.003
_MAX_LAG, _MAX_TURN_LAG = 0.012, 0.1  # m and rad by which a palm's path may lead the plan
_SAG_GAIN, _MAX_SAG = 0.1, 0.02
_NEAR, _NEAR_TURN = 0.015, 0.15  # m and rad from a target, within which nothing is held back
_BOX_SLACK, _LONGEST_STRAIGHTENING = 0.03, 40  # m, and steps
_GIVE = 0.002  # m by which a palm that presses gives way in a step
_LEAN_LIMIT, _JAMMED = 0.04, 30.0  # rad, and N over the limit
_STUCK_STEPS, _TRAIL_STEPS = 25, 100


class _Palm:
    """The path of one palm towards its setpoint, in `base_footprint`."""

    def __init__(self, robot: Controller, pose: Pose) -> None:
        limits, step_time = robot.config.eef, robot.step_time
        self.pose, self.sag, self._target = pose, np.zeros(6), pose
        self._shift = Pacer(_PEAK * limits.step_distance, _PALM_ACCELERATION * step_time**2)
        self._turn = Pacer(_PEAK * limits.step_angle, _TURN_ACCELERATION * step_time**2)

    def advance(self, target: Pose) -> None:
        error, moved = pose_error(target, self.pose), pose_error(target, self._target)
        step = self._shift.step(error[:3], moved[:3]), self._turn.step(error[3:], moved[3:])
        self.pose, self._target = moved_pose(self.pose, np.concatenate(step)), target

    def wait_for(self, planned: Pose, push: Array | None) -> bool:
        """Keep near the plan, and give way to a `push`. True if the plan has fallen behind."""
        lead = pose_error(self.pose, planned)
        is_behind = norm(lead[:3]) > 2 * _MAX_LAG or norm(lead[3:]) > 2 * _MAX_TURN_LAG
        lead[:3] *= min(1.0, 2 * _MAX_LAG / max(norm(lead[:3]), 1e-9))
        lead[3:] *= min(1.0, 2 * _MAX_TURN_LAG / max(norm(lead[3:]), 1e-9))
        if push is not None:
            away = push / norm(push)
            lead[:3] += away * max(_GIVE - float(lead[:3] @ away), 0.0)
            self.stop()
        self.pose = moved_pose(planned, lead)
        return is_behind

    def stop(self) -> None:
        self._shift.stop()
        self._turn.stop()


class Follower:
    """Acts on one setpoint before each action step. Chunks that follow each other share one."""

    def __init__(self, robot: Controller) -> None:
        self._robot, self._walk = robot, SetpointWalk(robot)
        self._stance: Stance | None = None
        self._box = vector(robot.config.base.carry_box)
        top = _PEAK * robot.step_time / robot.config.squat.full_travel_time
        self._crouch = Pacer(top, _LEVEL_ACCELERATION * robot.step_time**2)
        self._level = robot.level
        self._steps = self._steps_straightening = self._steps_stuck = 0

    def follow(self, setpoint: Array) -> set[str]:
        """Returns what held it back, as keys of `HELD_BACK`."""
        robot, self._held = self._robot, set[str]()
        self._steps += 1
        for side in SIDES:
            self._move_fingers(side, float(setpoint[CLOSURE[side]]))
        level = float(setpoint[LEVEL]) if setpoint[LEVEL] >= _UPRIGHT else 0.0
        targets = {side: Pose.from_list(setpoint[PALM[side]]) for side in SIDES}
        if level and setpoint[VELOCITY].any():
            self._held.add("crouched")
        self._held |= self._walk.advance(np.zeros(3) if level else setpoint[VELOCITY])
        if self._walk.wants_to_walk and robot.level > 0:
            self._held.add("crouched")
        sets_off = self._walk.wants_to_walk and robot.level == 0
        if sets_off or not robot.stance:
            targets = {side: self._carried(side, pose) for side, pose in targets.items()}
        if not sets_off:
            self._steps_straightening = 0
        if sets_off and self._is_straight():
            self._walk.set_off()
        self._held |= self._walk.walk_on()
        if robot.stance:
            self._move_in_stance(robot.stance, 0.0 if sets_off else level, targets, sets_off)
        else:
            robot.carry.aim(targets)
        return self._held

    def _move_fingers(self, side: str, target: float) -> None:
        """The measured closure means "stay", so that it keeps a grip that presses further."""
        robot, actual = self._robot, self._robot.sensed.closure(side)
        grips = robot.planned_closure(side) > actual + _GRIP
        if abs(target - actual) > (_GRIP if grips else _FINGER_SAG) or target in (0, 1):
            change = target - robot.planned_closure(side)
            robot.set_closure(
                side,
                robot.planned_closure(side)
                + min(max(change, -1 / _CLOSURE_STEPS), 1 / _CLOSURE_STEPS),
            )

    def _carried(self, side: str, target: Pose) -> Pose:
        mirror = vector([1, -1 if side == "left" else 1, 1])
        low, high = self._box.T + vector([[-_BOX_SLACK], [_BOX_SLACK]])
        position = mirror * (mirror * target.position).clip(low, high)
        if norm(position - target.position) > _NEAR:
            self._held.add("carry")
        return Pose(position, target.quat)

    def _is_straight(self) -> bool:
        """Whether a walking policy can take over."""
        stance = self._robot.stance
        if stance is None or not stance.is_centered:
            return True
        self._steps_straightening += 1
        planned = self._robot.planned_palms()
        outside = max(
            norm(self._carried(side, pose).position - pose.position)
            for side, pose in planned.items()
        )
        is_overdue = self._steps_straightening > _LONGEST_STRAIGHTENING
        if is_overdue and not stance.plan.has_gap_under(2 * CLEARANCE):
            return True  # what is left comes from where the feet stand, so only steps undo it
        is_in_box = outside < _BOX_SLACK or is_overdue
        return is_in_box and stance.undoable_lean < self._robot.policy.gait.max_lean

    def _move_in_stance(
        self, stance: Stance, level: float, targets: dict[str, Pose], straightens: bool
    ) -> None:
        robot, planned = self._robot, self._robot.planned_palms()
        if stance is not self._stance:
            self._stance, self._steps_straightening = stance, 0
            self._palms = {side: _Palm(robot, planned[side]) for side in SIDES}
            self._guard = ContactGuard(robot, stance)
        forces = robot.pushes.strengths
        if self._backs_off(stance, level):
            return
        if stance.level == 0 and forces.max() < TOUCHING_FORCE and self._steps % _TRAIL_STEPS == 0:
            stance.forget_trail()  # it would grow for as long as the stream lasts
        ground, measured = stance.plan.footprint, robot.sensed.measured.footprint
        goals, presses = {}, self._guard.pressed()[:2]
        for index, (side, palm) in enumerate(self._palms.items()):
            actual = seen_from(measured, robot.sensed.palm(side))
            is_free = forces[index] < TOUCHING_FORCE and not robot.pushes.handling.squeezes
            if is_free and stance.is_centered:
                palm.sag += _SAG_GAIN * (pose_error(planned[side], actual) - palm.sag)
                palm.sag = palm.sag.clip(-_MAX_SAG, _MAX_SAG)
            target = moved_pose(targets[side], palm.sag)
            palm.advance(target)
            push = robot.pushes.on_parts[index] @ ground.rotation if presses[index] else None
            is_behind, miss = palm.wait_for(planned[side], push), pose_error(target, palm.pose)
            if norm(miss[:3]) > _NEAR or norm(miss[3:]) > _NEAR_TURN:
                self._held.add("contact" if presses[index] else "reach" if is_behind else "speed")
            rotation = ground.rotation @ palm.pose.rotation
            pose = Pose.from_rotation(ground.apply(palm.pose.position), rotation)
            goals[side] = PalmGoal(pose, leads=not straightens)
        may_sink = stance.is_centered and not presses.any()
        next_level = self._next_level(stance, level if may_sink else min(level, stance.level))
        stance.advance(goals, level=next_level, relax=2.5 if straightens else 1.0)

    def _next_level(self, stance: Stance, level: float) -> float:
        error, moved = vector([level - stance.level]), vector([level - self._level])
        self._level, step = level, float(self._crouch.step(error, moved)[0])
        if abs(error[0] - step) > 2 * _UPRIGHT:
            self._held.add("speed")
        return level if abs(error[0] - step) < 1e-6 else min(max(stance.level + step, 0.0), 1.0)

    def _backs_off(self, stance: Stance, level: float) -> bool:
        """Go back the way that the body came, from what a palm's giving way cannot relieve."""
        robot, guard = self._robot, self._guard
        is_tipping = guard.overturns or (stance.is_centered and robot.lean > _LEAN_LIMIT)
        if not (is_tipping or guard.pressed()[2] or guard.pressed(_JAMMED).any()):
            self._steps_stuck = max(self._steps_stuck - 1, 0)
            return False
        self._held.add("balance" if is_tipping else "contact")
        self._steps_stuck += 2
        if self._steps_stuck > 2 * _STUCK_STEPS and level == 0:
            robot.regroup(Event.PRESSED)
        if not stance.retrace(0, BACK_OFF_CHANGE):
            return robot.mode is not Mode.STANDING
        self._crouch.stop()
        for side, pose in robot.planned_palms().items():
            self._palms[side].pose = pose
            self._palms[side].stop()
        return True
