"""Names and order of the G1's joints. Every joint array in the project has this order."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from t09_sim.common.geometry import Array, vector

SIDES = ("left", "right")

_LEG = ("hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch", "ankle_roll")
_WAIST = ("waist_yaw", "waist_roll", "waist_pitch")
_ARM = ("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow")
_WRIST = ("wrist_roll", "wrist_pitch", "wrist_yaw")
_FINGERS = ("thumb_0", "thumb_1", "thumb_2", "middle_0", "middle_1", "index_0", "index_1")

JOINT_NAMES = (
    *(f"{side}_{name}_joint" for side in SIDES for name in _LEG),
    *(f"{name}_joint" for name in _WAIST),
    *(f"{side}_{name}_joint" for side in SIDES for name in _ARM + _WRIST),
    *(f"{side}_hand_{name}_joint" for side in SIDES for name in _FINGERS),
)

LEGS = slice(0, 12)
WAIST = slice(12, 15)
WAIST_YAW, WAIST_TILT = 12, slice(13, 15)  # the tilt is roll and pitch
LOWER_BODY = slice(0, 15)
ARMS = slice(15, 29)
UPPER_BODY = slice(12, 29)
BODY = slice(0, 29)
HANDS = slice(29, 43)
ARM = {"left": slice(15, 22), "right": slice(22, 29)}
HAND = {"left": slice(29, 36), "right": slice(36, 43)}

# The body's joints as PhysX numbers them, breadth first. Policies trained in it use that order.
PHYSX_ORDER = np.array(
    [
        JOINT_NAMES.index(f"{name}_joint")
        for joint in (
            *("hip_pitch", "waist_yaw", "hip_roll", "waist_roll", "hip_yaw", "waist_pitch", "knee"),
            *("shoulder_pitch", "ankle_pitch", "shoulder_roll", "ankle_roll", "shoulder_yaw"),
            *("elbow", *_WRIST),
        )
        for name in ([joint] if joint in _WAIST else [f"{side}_{joint}" for side in SIDES])
    ]
)

TORSO_LINK = "torso_link"
PALM_LINK = {side: f"{side}_hand_palm_link" for side in SIDES}
FOOT_LINK = {side: f"{side}_ankle_roll_link" for side in SIDES}

_LIMBS = {"arm": ("shoulder", "elbow", "wrist", "hand"), "leg": ("hip", "knee", "ankle")}
TRUNK = "trunk"
# The groups of links whose contact forces a back end reports, in this order.
FORCE_GROUPS = ("left_foot", "right_foot", "left_arm", "right_arm", TRUNK)


def limb_of(link: str) -> str:
    """Such as "left_arm", or TRUNK."""
    for limb, parts in _LIMBS.items():
        if any(part in link for part in parts):
            return f"{link.partition('_')[0]}_{limb}"
    return TRUNK


@cache
def force_group(link: str) -> int:
    side = link.partition("_")[0]
    if "ankle" in link:
        return FORCE_GROUPS.index(f"{side}_foot")
    limb = limb_of(link)
    return FORCE_GROUPS.index(limb if limb in FORCE_GROUPS else TRUNK)


def arm_for(side: str, right_angles: ArrayLike) -> Array:
    return vector(right_angles) * ([1, -1, -1, 1, -1, 1, -1] if side == "left" else 1)


def hand_for(side: str, right_angles: ArrayLike) -> Array:
    return vector(right_angles) * ([1, -1, -1, -1, -1, -1, -1] if side == "left" else 1)


def lower_body_pose(angles: dict[str, float]) -> Array:
    """Legs and waist from values for the right leg, such as {"knee": 0.3}; the rest are 0."""
    right = vector([angles.get(name, 0.0) for name in _LEG])
    left = right * [1, -1, -1, 1, 1, -1]
    return np.concatenate([left, right, [angles.get(name, 0.0) for name in _WAIST]])
