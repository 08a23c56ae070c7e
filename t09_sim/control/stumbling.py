"""Notices a swinging foot that hits something low, which no other part of the robot would feel."""

from collections.abc import Container

import numpy as np

from t09_sim.common.geometry import Array, norm, vector
from t09_sim.robot.joints import FOOT_LINK, SIDES
from t09_sim.robot.kinematics import ANKLE_HEIGHT, Kinematics

_SOLE_CORNERS = vector([(x, y, -ANKLE_HEIGHT) for x in (-0.05, 0.12) for y in (-0.03, 0.03)])
_IN_THE_AIR = 0.005  # m
_LEAST_FORCE = 8.0  # N


def stumbling_force(robot: Kinematics, foot_forces: Array, kicking: Container[str]) -> Array:
    """The level force on a foot that is off the floor, and not among the `kicking` links."""
    for side, force in zip(SIDES, foot_forces, strict=True):
        if norm(force[:2]) > _LEAST_FORCE and FOOT_LINK[side] not in kicking:
            foot = robot.pose(FOOT_LINK[side])
            if foot.position[2] + (_SOLE_CORNERS @ foot.rotation[2]).min() > _IN_THE_AIR:
                return vector(force * [1, 1, 0])
    return np.zeros(3)
