"""The joints of arms and waist that are given as angles, and that balance has to work round."""

import numpy as np

from t09_sim.common.geometry import Array
from t09_sim.robot.joints import ARM, JOINT_NAMES, WAIST


class Pins:
    """A joint stays pinned until `release`. Arrays follow `JOINT_NAMES`.

    During a walk the policy keeps the waist's roll and pitch, or it would run off.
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

    def rest_all_but(self, joints: list[int]) -> None:
        kept = self.speeds[joints]
        self.speeds[:] = 0
        self.speeds[joints] = kept
