"""The frame `base_footprint` of REP 120."""

import math

from t09_sim.common.geometry import Pose, vector
from t09_sim.robot.joints import FOOT_LINK
from t09_sim.robot.kinematics import Kinematics


def footprint_pose(kinematics: Kinematics) -> Pose:
    """In the world: on the floor midway between the ankles, level, and heading as the pelvis."""
    left, right = (kinematics.pose(link).position for link in FOOT_LINK.values())
    x, y, _ = (left + right) / 2
    half_yaw = kinematics.pelvis.yaw / 2
    return Pose(vector([x, y, 0]), vector([math.cos(half_yaw), 0, 0, math.sin(half_yaw)]))
