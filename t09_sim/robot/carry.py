"""The arms while the policy walks."""

import numpy as np

from t09_sim.common.geometry import Array, Pose, rotation_z
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.ik import CLEARANCE, BodyGoal, PalmGoal, solve_step
from t09_sim.robot.joints import (
    ARMS,
    BODY,
    JOINT_NAMES,
    LOWER_BODY,
    PALM_LINK,
    SIDES,
    WAIST,
    arm_for,
)
from t09_sim.robot.kinematics import Kinematics
from t09_sim.robot.signals import BodyState

# Arms that answer the torso's every move, or swing far to do so, set the gait swinging too.
_SMOOTHING = 0.25  # the share of each correction that is made
_LEEWAY = 0.4  # rad
_RETURN_GAIN = 0.5
_WAIST_TILT = slice(WAIST.start + 1, WAIST.stop)  # roll and pitch
_WALKING_CLEARANCE = CLEARANCE + 0.01  # the legs move on before the arms can answer


class Carry:
    """Keeps each palm level and at its place in the base frame, and out of the legs' way.

    A policy that assumes arms at rest walks off when they are held out. For such a policy,
    `waist_trim` leans the torso against them, so that the weight is where the policy expects it.
    """

    def __init__(
        self, description: RobotDescription, start: Kinematics, assumed_arm: Array | None
    ) -> None:
        self._plan, self._start = Kinematics(description), start.joint_positions[BODY]
        self._lower = np.maximum(description.safe_lower, self._start - _LEEWAY)
        self._upper = np.minimum(description.safe_upper, self._start + _LEEWAY)
        self.waist_trim = np.zeros(len(JOINT_NAMES))
        self._assumed_balance = None
        if assumed_arm is not None:
            joints = start.joint_positions.copy()
            joints[ARMS] = np.concatenate([arm_for(side, assumed_arm) for side in SIDES])
            self._plan.set(start.pelvis, joints)
            self._assumed_balance = self._plan.counterbalance()
        to_base, origin = rotation_z(-start.pelvis.yaw), start.pelvis.position * [1, 1, 0]
        palms = {side: start.pose(PALM_LINK[side]) for side in SIDES}
        self._palms = {
            side: (to_base @ (palm.position - origin), to_base @ palm.rotation)
            for side, palm in palms.items()
        }

    def advance(self, body: BodyState, goal: Array) -> tuple[Array, Array]:
        """The arms' angles after those in `goal`, and the gravity torques on the body."""
        joints = goal.copy()
        joints[LOWER_BODY] = body.joint_positions[LOWER_BODY]
        self._plan.set(body.pelvis, joints)
        if self._assumed_balance is not None:
            trim = self._plan.counterbalance() - self._assumed_balance
            self.waist_trim[_WAIST_TILT] += _SMOOTHING * (trim - self.waist_trim[_WAIST_TILT])
        to_world, origin = rotation_z(body.pelvis.yaw), body.pelvis.position * [1, 1, 0]
        palms = {
            side: PalmGoal(Pose.from_rotation(origin + to_world @ position, to_world @ rotation))
            for side, (position, rotation) in self._palms.items()
        }
        back_to_start = _RETURN_GAIN * (self._start - joints[BODY])
        wanted = BodyGoal(None, palms, back_to_start, self._lower, self._upper, _WALKING_CLEARANCE)
        change = solve_step(self._plan, wanted)[6:][ARMS]
        share = 1.0 if len(self._plan.clearances(within=CLEARANCE / 2)[0]) else _SMOOTHING
        return joints[ARMS] + share * change, self._plan.gravity_load()[6:]
