"""How the torso moves. It is quick enough for every tick, which `Kinematics` is not."""

from dataclasses import dataclass

import numpy as np

from t09_sim.common.geometry import Array, rotation_from_rpy, rotation_z, vector
from t09_sim.robot.joints import WAIST
from t09_sim.robot.signals import BodyState

_ORIGIN = vector([-0.0039635, 0, 0.044])  # of `torso_link`, from the waist's yaw joint


def _cross(one: Array, other: Array) -> Array:
    """`np.cross` is slow on single vectors."""
    x, y, z = one.tolist()
    return vector(np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) @ other)


@dataclass(frozen=True, eq=False)
class TorsoPoint:
    """Along the world's axes."""

    position: Array
    velocity: Array
    rotation: Array
    spin: Array


def locate_on_torso(body: BodyState, point: Array) -> TorsoPoint:
    """`point` is in `torso_link`."""
    (yaw, roll, pitch), speeds = body.joint_positions[WAIST], body.joint_velocities[WAIST]
    pelvis = body.pelvis.rotation
    turned = pelvis @ rotation_z(yaw)
    rotation = turned @ rotation_from_rpy((roll, 0, 0)) @ rotation_from_rpy((0, pitch, 0))
    waist_spin = pelvis @ body.angular_velocity + speeds[0] * turned[:, 2]
    spin = waist_spin + speeds[1] * turned[:, 0] + speeds[2] * rotation[:, 1]
    to_origin, to_point = turned @ _ORIGIN, rotation @ point
    velocity = body.linear_velocity + _cross(waist_spin, to_origin) + _cross(spin, to_point)
    return TorsoPoint(body.pelvis.position + to_origin + to_point, velocity, rotation, spin)
