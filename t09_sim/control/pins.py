"""The joints of arms and waist that are given as angles, and that balance has to work round."""

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array
from t09_sim.robot.joints import ARM, JOINT_NAMES, WAIST, WAIST_TILT, WAIST_YAW

_WAIST_STEP = 0.045  # rad in one action step, at which the waist goes to and from its pins
_WALKING_YAW = 0.6  # rad; further round, the policy's tilts would go the wrong way


class Pins:
    """A joint stays pinned until `release`. Arrays follow `JOINT_NAMES`.

    During a walk the policy keeps the waist's roll and pitch, or it would run off, and the yaw is
    limited.
    """

    def __init__(self) -> None:
        self.angles = np.zeros(len(JOINT_NAMES))
        self.speeds = np.zeros(len(JOINT_NAMES))  # in the last step
        self.release()

    def release(self) -> None:
        self.mask, self.sides = np.zeros(len(JOINT_NAMES), bool), set[str]()
        self.holds_any = self.holds_waist = False

    def pin(self, joints: list[int], present: Array) -> None:
        """An arm or the waist is pinned whole, since balance could do little with a part."""
        mask = self.mask.copy()
        mask[joints] = True
        self.sides = {side for side, arm in ARM.items() if mask[arm].any()}
        for group in (*ARM.values(), WAIST):
            mask[group] = mask[group].any()
        is_new = mask & ~self.mask
        self.angles[is_new], self.speeds[is_new] = present[is_new], 0
        self.mask, self.holds_any, self.holds_waist = mask, True, bool(mask[WAIST].any())

    @property
    def lent_to_walk(self) -> NDArray[np.bool_]:
        """The joints that do not follow their pins during a walk."""
        is_lent = np.zeros_like(self.mask)
        is_lent[WAIST_TILT], is_lent[WAIST_YAW] = True, abs(self.angles[WAIST_YAW]) > _WALKING_YAW
        return is_lent

    def next_angles(self, present: Array) -> Array:
        """For a standing robot, whose last walk can have left the waist far from its pins."""
        angles, waist = np.where(self.mask, self.angles, present), present[WAIST]
        angles[WAIST] = angles[WAIST].clip(waist - _WAIST_STEP, waist + _WAIST_STEP)
        return angles

    def next_walking_yaw(self, present: float) -> float:
        wanted = np.clip(self.angles[WAIST_YAW], -_WALKING_YAW, _WALKING_YAW)
        return float(np.clip(wanted, present - _WAIST_STEP, present + _WAIST_STEP))

    def rest_all_but(self, joints: list[int]) -> None:
        kept = self.speeds[joints]
        self.speeds[:] = 0
        self.speeds[joints] = kept
