"""A setpoint: the target of one action step, as a row of twenty numbers."""

from collections.abc import Mapping

from numpy.typing import ArrayLike

from t09_sim.common.geometry import Array, Pose, rotation_z, vector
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
    x, y, _ = ankles.mean(axis=0)
    return Pose.from_rotation([x, y, 0], rotation_z(pelvis.yaw))


def seen_from(frame: Pose, pose: Pose) -> Pose:
    """A world pose in another frame, with the sign of its quaternion as datasets have it."""
    to_frame = frame.rotation.T
    return Pose.from_rotation(to_frame @ (pose.position - frame.position), to_frame @ pose.rotation)
