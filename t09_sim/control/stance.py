"""Standing and squatting with both feet planted.

The controller keeps a *plan*, a configuration in balance that IK moves a little each action step,
and stiff joints make the robot follow it.
"""

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, smoothstep, vector, wrap_angle
from t09_sim.control.ik import CLEARANCE, Balance, BodyGoal, PalmGoal, solve_step
from t09_sim.control.pins import Pins
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import (
    ARMS,
    BODY,
    FOOT_LINK,
    HANDS,
    JOINT_NAMES,
    LOWER_BODY,
    SIDES,
    UPPER_BODY,
    arm_for,
    lower_body_pose,
)
from t09_sim.robot.kinematics import ANKLE_HEIGHT, SOLE_CENTER, Kinematics, blend_poses

CENTERING_STEPS = 16
_MAX_TWIST = 0.2  # rad between the pelvis's heading and the feet's
_POSTURE_GAIN = 0.08
_TRAIL_SPACING = 0.004  # rad
_MOST_SLACK, _SLACK_KEPT = 0.03, 0.85  # m, and the share that is left after each step without pins
_UPPER_BODY = np.arange(BODY.stop) >= UPPER_BODY.start
# How far a reach can take legs and waist from the posture of the crouch level.
_LEEWAY = np.abs(
    lower_body_pose(
        {
            "hip_pitch": 0.45,
            "hip_roll": 0.3,
            "hip_yaw": 0.45,
            "knee": 0.3,
            "ankle_pitch": 0.5,
            "ankle_roll": 0.3,
            "waist_yaw": 0.6,
            "waist_roll": 0.3,
            "waist_pitch": 0.35,
        }
    )
)
_GAZE_JOINTS = [JOINT_NAMES.index(f"waist_{axis}_joint") for axis in ("pitch", "yaw")]
_NO_YAW = lower_body_pose({"hip_yaw": 1}) == 0
# Feet carry the load as vertical force, if they can, rather than as shear or torque.
_WRENCH_EASE = np.tile([0.05, 0.05, 1.0, 0.0002, 0.002, 0.0002], 2)


def support_center(feet: list[Pose]) -> Array:
    return (feet[0].apply(SOLE_CENTER) + feet[1].apply(SOLE_CENTER))[:2] / 2


class Stance:
    """The plan of a robot whose feet stay where they are, and the way back through its moves."""

    def __init__(
        self,
        config: RobotConfig,
        description: RobotDescription,
        standing: Array,
        start: Kinematics,
        heading: float | None,
        pins: Pins,
    ) -> None:
        """Take over in configuration `start`, then centre the weight and turn to `heading`."""
        self.level = 0.0
        self.gaze = np.zeros(2)  # the pitch and yaw that the waist adds to the posture
        self.is_untouched = True  # whether no motion has moved the plan yet
        self.shift = np.zeros(2)  # of the weight from between the feet, m along the world's x and y
        self._slack = np.zeros(2)  # the same, as far as pinned joints have moved it
        self.plan, self._pins = start, pins
        self._standing = standing
        self._deepest = lower_body_pose(config.squat.deepest)
        self._arms_at_rest = np.concatenate([arm_for(side, config.arm_rest) for side in SIDES])
        self._lower = description.safe_lower
        self._upper = description.safe_upper
        self._feet = {side: _flat(start.pose(FOOT_LINK[side])) for side in SIDES}

        left, right = self._feet.values()
        feet_heading = left.yaw + wrap_angle(right.yaw - left.yaw) / 2
        twist = 0.0 if heading is None else wrap_angle(heading - feet_heading)
        self._heading = feet_heading + min(max(twist, -_MAX_TWIST), _MAX_TWIST)
        self.center = support_center([left, right])
        self.ground = vector([*(left.position + right.position)[:2] / 2, self._heading])
        self._start_offset = start.center_of_mass[:2] - self.center
        self._start_turn = wrap_angle(start.pelvis.yaw - self._heading)
        self._soles = {side: foot.apply(SOLE_CENTER) for side, foot in self._feet.items()}
        self._to_base_axes = np.kron(np.eye(4), rotation_z(feet_heading).T)
        self._steps = 0
        self._trail: list[tuple[Pose, Array, float, Array]] = []  # the plan, level and shift
        self._marks: list[int] = []  # the trail's length at the start of each motion

    @property
    def is_centered(self) -> bool:
        return self._steps >= CENTERING_STEPS

    @property
    def lean(self) -> float:
        """The most that a joint of legs or waist is off its posture, rad."""
        return float(self._off_posture().max())

    @property
    def undoable_lean(self) -> float:
        """The same without the hips' yaw, which stays for as long as the feet stand askew."""
        return float(self._off_posture()[_NO_YAW].max())

    def _off_posture(self) -> Array:
        off = np.abs(self.plan.joint_positions[LOWER_BODY] - self._posture())
        return off * ~self._pins.mask[LOWER_BODY]

    def look_ahead(self) -> None:
        """From now on, moves bring the waist back from a `gaze`."""
        self.gaze = np.zeros(2)

    def set_fingers(self, angles: Array) -> None:
        self.plan.joint_positions[HANDS] = angles

    def advance(
        self,
        palms: dict[str, PalmGoal],
        *,
        level: float | None = None,
        gaze: Array | None = None,
        relax: float = 1.0,
    ) -> None:
        """Move the plan by one action step. `relax` is how fast spare joints return to rest."""
        self.is_untouched = False
        self._move(palms, level, gaze, relax)

    def settle(self, palms: dict[str, PalmGoal]) -> None:
        """One action step of centring the weight, while no motion acts."""
        self._move(palms if self.is_untouched else {}, None, None, 1.0)

    def follow_pins(self) -> None:
        """A planner takes the pelvis to stand still, so it moves only if balance needs that."""
        plan = self.plan
        joints = self._pins.next_angles(plan.joint_positions)
        if np.array_equal(joints, plan.joint_positions):
            return
        before = plan.center_of_mass[:2]
        plan.set(plan.pelvis, joints)
        slack = self._slack + plan.center_of_mass[:2] - before
        self._slack = slack * _MOST_SLACK / max(norm(slack), _MOST_SLACK)
        if self.is_centered:
            self._move({}, None, None, 0.0, _UPPER_BODY)
        self.is_untouched = False
        self.forget_trail()  # it would lead back to other angles

    def _move(
        self,
        palms: dict[str, PalmGoal],
        level: float | None,
        gaze: Array | None,
        relax: float,
        still: NDArray[np.bool_] | None = None,
    ) -> None:
        self._remember()
        self._steps += 1
        before = self._posture()
        self.level = self.level if level is None else level
        self.gaze = self.gaze if gaze is None else gaze
        posture = self._posture()
        joints = self.plan.joint_positions[BODY]
        change = _POSTURE_GAIN * (np.concatenate([before, self._arms_at_rest]) - joints)
        change[LOWER_BODY] *= relax
        change[ARMS] *= min(relax, 1.0) if palms else 0.0
        change[LOWER_BODY] += posture - before
        lower, upper = self._lower.copy(), self._upper.copy()
        lower[LOWER_BODY] = np.maximum(lower[LOWER_BODY], posture - _LEEWAY)
        upper[LOWER_BODY] = np.minimum(upper[LOWER_BODY], posture + _LEEWAY)
        pins = self._pins
        if pins.holds_any:
            still = pins.mask[BODY] if still is None else still
            lower[still] = upper[still] = joints[still]
        else:
            self._slack *= _SLACK_KEPT
        left_to_center = 1 - smoothstep(self._steps / CENTERING_STEPS)
        goal = BodyGoal(
            balance=Balance(
                feet=self._feet,
                center_of_mass=self.center
                + left_to_center * self._start_offset
                + self.shift
                + self._slack,
                heading=self._heading + left_to_center * self._start_turn,
            ),
            palms=palms,
            posture_change=change,
            lower=lower,
            upper=upper,
            clearance=-1.0 if pins.holds_any else CLEARANCE,  # it is the planner's to keep
            looks_up=1.0 if pins.holds_waist else max(-float(self.gaze[0]), 0.0),
        )
        self.plan.move(solve_step(self.plan, goal))

    def mark(self) -> int:
        """Begin a motion, and return its place on the trail, for `retrace`."""
        self._marks = [mark for mark in self._marks if mark < len(self._trail)]
        self._marks.append(len(self._trail))
        return len(self._trail)

    def earlier_mark(self, motions: int) -> int:
        """The place of the motion that began so many before the present one, or of the first."""
        return self._marks[max(len(self._marks) - 1 - motions, 0)] if self._marks else 0

    def forget_trail(self) -> None:
        self._trail.clear()
        self._marks.clear()

    def retrace(self, mark: int, allowance: float) -> bool:
        """Move the plan back the way that it came, by up to `allowance` rad. False at `mark`."""
        plan, moves = self.plan, len(self._trail) > mark
        self.is_untouched &= not moves
        while len(self._trail) > mark and allowance > 0:
            pelvis, joints, level, shift = self._trail[-1]
            distance = float(np.abs(joints - plan.joint_positions)[BODY].max())
            share = min(1.0, allowance / max(distance, 1e-9))
            allowance -= distance
            moved = plan.joint_positions.copy()
            moved[BODY] += share * (joints - moved)[BODY]
            plan.set(blend_poses(plan.pelvis, pelvis, share), moved)
            self.level = level if share == 1 else self.level + share * (level - self.level)
            self.shift = self.shift + share * (shift - self.shift)
            if share == 1:
                self._trail.pop()
        return moves

    def holding_torques(self) -> tuple[Array, Array]:
        """What the joints need to hold the plan, and to push the pelvis with 1 N along x and y."""
        load = self.plan.gravity_load()
        soles = np.concatenate(
            [self.plan.jacobian(FOOT_LINK[side], sole) for side, sole in self._soles.items()]
        )
        soles = self._to_base_axes @ soles
        eased = _WRENCH_EASE[:, None] * soles[:, :6]
        through_feet = -soles[:, 6:].T @ eased @ np.linalg.inv(soles[:, :6].T @ eased)
        return load[6:] + through_feet @ load[:6], through_feet[:, :2]

    def _posture(self) -> Array:
        posture = self._standing + self.level * (self._deepest - self._standing)
        posture[_GAZE_JOINTS] += self.gaze
        return posture

    def _remember(self) -> None:
        joints = self.plan.joint_positions
        at_mark = len(self._trail) in (0, *self._marks[-1:])
        if at_mark or np.abs(joints - self._trail[-1][1]).max() > _TRAIL_SPACING:
            self._trail.append((self.plan.pelvis, joints, self.level, self.shift))


def _flat(foot: Pose) -> Pose:
    return Pose.from_rotation([*foot.position[:2], ANKLE_HEIGHT], rotation_z(foot.yaw))
