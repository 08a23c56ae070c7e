"""The arms while the policy walks."""

import numpy as np

from t09_sim.common.geometry import Array, Pose, rotation_z
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.ik import CLEARANCE, BodyGoal, PalmGoal, solve_step
from t09_sim.robot.joints import ARMS, BODY, LOWER_BODY, PALM_LINK, SIDES
from t09_sim.robot.kinematics import Kinematics
from t09_sim.robot.signals import BodyState

_SMOOTHING = 0.6  # the share of each correction that is made, so that footfalls do not jolt a hand
_WALKING_CLEARANCE = CLEARANCE + 0.012  # the legs move on before the arms can answer


class Carry:
    """Keeps each palm level and at its place in the base frame, and out of the legs' way.

    The policy knows nothing of the arms: its soft waist sags under them, and its legs swing.
    """

    def __init__(self, description: RobotDescription, start: Kinematics) -> None:
        self._description, self._plan = description, Kinematics(description)
        to_base, origin = rotation_z(-start.pelvis.yaw), start.pelvis.position * [1, 1, 0]
        palms = {side: start.pose(PALM_LINK[side]) for side in SIDES}
        self._palms = {
            side: (to_base @ (palm.position - origin), to_base @ palm.rotation)
            for side, palm in palms.items()
        }

    def advance(self, body: BodyState, goal: Array) -> tuple[Array, Array]:
        """The arms' next angles after the joint goal `goal`, and the torques that hold them."""
        joints = goal.copy()
        joints[LOWER_BODY] = body.joint_positions[LOWER_BODY]
        self._plan.set(body.pelvis, joints)
        to_world, origin = rotation_z(body.pelvis.yaw), body.pelvis.position * [1, 1, 0]
        palms = {
            side: PalmGoal(Pose.from_rotation(origin + to_world @ position, to_world @ rotation))
            for side, (position, rotation) in self._palms.items()
        }
        bounds = self._description.safe_lower, self._description.safe_upper
        wanted = BodyGoal(None, palms, np.zeros(BODY.stop), *bounds, _WALKING_CLEARANCE)
        change = solve_step(self._plan, wanted)[6:][ARMS]
        return joints[ARMS] + _SMOOTHING * change, self._plan.gravity_load()[6:][ARMS]
