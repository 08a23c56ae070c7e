"""A setpoint: the target of one action step, as a row of twenty numbers."""

import math
from collections.abc import Mapping

from numpy.typing import ArrayLike

from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.robot.joints import JOINT_NAMES, SIDES

SETPOINT_NAMES = (
    *("vx", "vy", "wz", "crouch_level"),
    *(f"{side}_palm_{part}" for side in SIDES for part in ("x", "y", "z", "qw", "qx", "qy", "qz")),
    *(f"{side}_closure" for side in SIDES),
)
STATE_NAMES = (*SETPOINT_NAMES, *JOINT_NAMES)  # what a learned policy is told of the robot
VELOCITY, LEVEL = slice(0, 3), 3
PALM = {"left": slice(4, 11), "right": slice(11, 18)}
CLOSURE = {"left": 18, "right": 19}
MOST_SETPOINTS = 1000  # in one chunk
_FARTHEST = 2.0  # m from the feet, which is well beyond any reach


def make_setpoint(
    velocity: ArrayLike, level: float, palms: Mapping[str, Pose], closures: Mapping[str, float]
) -> Array:
    """`palms` are in `base_footprint`."""
    poses = [value for side in SIDES for value in palms[side].to_list()]
    return vector([*vector(velocity), level, *poses, *(closures[side] for side in SIDES)])


def setpoint_bounds(max_speed: Array) -> tuple[Array, Array]:
    """The lowest and the highest of each value; what lies outside is clipped."""
    palm = [*[_FARTHEST] * 3, *[1] * 4]
    high = vector([*max_speed, 1, *palm, *palm, 1, 1])
    low = -high
    low[[LEVEL, *CLOSURE.values()]] = 0
    return low, high


def footprint_of(ankles: Array, pelvis: Pose) -> Pose:
    """REP 120's: on the floor midway between the ankles, level, and heading as the pelvis."""
    (left_x, left_y, _), (right_x, right_y, _) = ankles.tolist()
    middle, half_turn = [(left_x + right_x) / 2, (left_y + right_y) / 2, 0], pelvis.yaw / 2
    return Pose.from_list([*middle, math.cos(half_turn), 0, 0, math.sin(half_turn)])


def seen_from(footprint: Pose, pose: Pose) -> Pose:
    """A world pose in that level frame, with the sign of its quaternion as datasets have it."""
    cos, _, _, sin = footprint.quat.tolist()  # of half the heading
    along, across = cos * cos - sin * sin, 2 * cos * sin
    ahead, left, up = (pose.position - footprint.position).tolist()
    w, x, y, z = pose.quat.tolist()
    if cos * w + sin * z < 0:
        cos, sin = -cos, -sin
    position = along * ahead + across * left, along * left - across * ahead, up
    quat = cos * w + sin * z, cos * x + sin * y, cos * y - sin * x, cos * z - sin * w
    return Pose.from_list(position + quat)
