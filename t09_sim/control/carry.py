"""The arms while the policy walks."""

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, vector
from t09_sim.control.gait import Gait
from t09_sim.control.ik import CLEARANCE, BodyGoal, PalmGoal, solve_step
from t09_sim.control.pins import Pins
from t09_sim.control.stance import Stance
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import (
    ARM,
    ARMS,
    BODY,
    JOINT_NAMES,
    LOWER_BODY,
    PALM_LINK,
    SIDES,
    WAIST_TILT,
    arm_for,
)
from t09_sim.robot.kinematics import Kinematics, moved_pose, pose_error
from t09_sim.robot.signals import BodyState

# Arms that answer the torso's every move, or swing far to do so, set the gait swinging too.
_SMOOTHING = 0.25  # the share of each correction that is made
_LEEWAY = 0.4  # rad
_RETURN_GAIN = 0.5
_WALKING_CLEARANCE = CLEARANCE + 0.01  # the legs move on before the arms can answer
DRAW_IN_STEP = 0.012  # m in one action step
_AIM_STEP, _AIM_TURN = 0.006, 0.03  # m and rad in one action step
_FAR_OUT = 0.1  # m outside the carrying box


def shift_into_box(stance: Stance, side: str, box: Array) -> Array:
    """The shift that brings a palm to where it does not pull a walk off course."""
    axes = rotation_z(stance.plan.pelvis.yaw) * [1, -1 if side == "left" else 1, 1]
    local = (stance.plan.pose(PALM_LINK[side]).position - [*stance.center, 0]) @ axes
    return vector(axes @ (np.clip(local, *box.T) - local))


def _in_base_frame(plan: Kinematics, side: str) -> tuple[Array, Array]:
    """A palm's position and rotation."""
    to_base, palm = rotation_z(-plan.pelvis.yaw), plan.pose(PALM_LINK[side])
    return to_base @ (palm.position - plan.pelvis.position * [1, 1, 0]), to_base @ palm.rotation


class Carry:
    """Keeps each palm level and at its place in the base frame, and out of the legs' way.

    A policy that assumes arms at rest walks off when they are held out. For such a policy,
    `waist_trim` leans the torso against them, so that the weight is where the policy expects it.
    """

    def __init__(
        self,
        description: RobotDescription,
        stance: Stance,
        gait: Gait,
        box: Array,
        earlier: "Carry | None",
    ) -> None:
        """`earlier` is the last walk's. Its places hold on, or each stop's error would add up."""
        start, self._description = stance.plan, description
        self._plan = Kinematics(description)
        self._stay_near(start.joint_positions[BODY])
        # Something can have kept a palm from being drawn in before the walk.
        shifts = {side: shift_into_box(stance, side, box) for side in SIDES}
        self._to_draw_in = {
            side: shift @ rotation_z(start.pelvis.yaw)
            for side, shift in shifts.items()
            if norm(shift) > _FAR_OUT
        }
        self._loosened = set(self._to_draw_in)
        self.waist_trim = np.zeros(len(JOINT_NAMES))
        self._assumed_balance = None
        if gait.assumed_arm is not None:
            joints = start.joint_positions.copy()
            joints[ARMS] = np.concatenate([arm_for(side, gait.assumed_arm) for side in SIDES])
            self._plan.set(start.pelvis, joints)
            self._assumed_balance = self._plan.counterbalance()
        to_base, origin = rotation_z(-start.pelvis.yaw), start.pelvis.position * [1, 1, 0]
        self._palms = {side: _in_base_frame(start, side) for side in SIDES}
        if earlier and stance.is_untouched and not earlier._loosened:
            self._palms = earlier._palms
        self._to_footprint = to_base @ (origin - start.footprint.position)
        self._has_new_aim = False

    @property
    def palms(self) -> dict[str, Pose]:
        """Where they are held, in `base_footprint` as it is between two steps of the gait."""
        return {
            side: Pose.from_rotation(position + self._to_footprint, rotation)
            for side, (position, rotation) in self._palms.items()
        }

    def goals(self, pelvis: Pose) -> dict[str, PalmGoal]:
        """Where the palms belong in the world, with the pelvis there."""
        to_world, origin = rotation_z(pelvis.yaw), pelvis.position * [1, 1, 0]
        return {
            side: PalmGoal(
                Pose.from_rotation(origin + to_world @ position, to_world @ rotation),
                free=side in self._loosened,
            )
            for side, (position, rotation) in self._palms.items()
        }

    def aim(self, targets: dict[str, Pose]) -> None:
        """Move those places one action step towards `targets`, gently enough for a gait."""
        self._to_draw_in.clear()
        for side, held in self.palms.items():
            way = pose_error(targets[side], held)
            share = min(1.0, 1 / max(norm(way[:3]) / _AIM_STEP, norm(way[3:]) / _AIM_TURN, 1e-9))
            moved = moved_pose(held, share * way)
            self._palms[side] = moved.position - self._to_footprint, moved.rotation
            self._has_new_aim |= share < 1 or norm(way) > _AIM_STEP / 10

    def advance(
        self, body: BodyState, goal: Array, pins: Pins, wedged: list[str]
    ) -> tuple[Array, Array]:
        """The arms' angles after those in `goal`, and the gravity torques on the body.

        A `wedged` arm gives way. To keep its palm's place, it would lever the robot off its feet.
        """
        joints = np.where(pins.mask, pins.angles, goal)
        joints[LOWER_BODY] = body.joint_positions[LOWER_BODY]
        for side in wedged:
            joints[ARM[side]] = body.joint_positions[ARM[side]]
        self._plan.set(body.pelvis, joints)
        for side in (*pins.sides, *wedged):
            self._leave_in_place(side)
        if self._assumed_balance is not None:
            trim = self._plan.counterbalance() - self._assumed_balance
            self.waist_trim[WAIST_TILT] += _SMOOTHING * (trim - self.waist_trim[WAIST_TILT])
        if self._to_draw_in:
            self._draw_in(joints[BODY])
        elif self._has_new_aim:
            self._stay_near(joints[BODY])
            self._has_new_aim = False
        palms = self.goals(body.pelvis)
        back_to_start = _RETURN_GAIN * (self._start - joints[BODY])
        wanted = BodyGoal(None, palms, back_to_start, self._lower, self._upper, _WALKING_CLEARANCE)
        change = solve_step(self._plan, wanted)[6:][ARMS]
        share = 1.0 if self._plan.has_gap_under(CLEARANCE / 2) else _SMOOTHING
        change[pins.mask[ARMS]] = 0
        return joints[ARMS] + share * change, self._plan.gravity_load()[6:]

    def _leave_in_place(self, side: str) -> None:
        self._palms[side] = _in_base_frame(self._plan, side)
        self._to_draw_in.pop(side, None)
        self._has_new_aim = True

    def _draw_in(self, joints: Array) -> None:
        self._stay_near(joints)
        for side, left in list(self._to_draw_in.items()):
            shift = left * min(1.0, DRAW_IN_STEP / norm(left))
            position, rotation = self._palms[side]
            self._palms[side], self._to_draw_in[side] = (position + shift, rotation), left - shift
            if norm(left) <= DRAW_IN_STEP:
                del self._to_draw_in[side]

    def _stay_near(self, joints: Array) -> None:
        self._start = joints
        self._lower = np.maximum(self._description.safe_lower, joints - _LEEWAY)
        self._upper = np.minimum(self._description.safe_upper, joints + _LEEWAY)
