"""Gets a walking robot out from under an edge, such as a table's, that has caught its hip."""

import numpy as np

from t09_sim.common.geometry import Array
from t09_sim.robot.joints import JOINT_NAMES, LOWER_BODY, lower_body_pose

_PINNING_FORCE = 50.0  # N, downwards
_SINKING, _RISING = 0.04, 0.005  # shares of the full bend in one action step
_FULL_BEND = np.zeros(len(JOINT_NAMES))
_FULL_BEND[LOWER_BODY] = lower_body_pose({"hip_pitch": -0.15, "knee": 0.3, "ankle_pitch": -0.15})


class Ducking:
    """A policy pushes back against a load from above, and then cannot lift the pinned foot."""

    def __init__(self) -> None:
        self._share = 0.0

    def bend(self, trim: Array, trunk_force: Array) -> Array:
        """`trim`, with the knees bent as far as is needed. Ask once for each action step."""
        change = _SINKING if trunk_force[2] < -_PINNING_FORCE else -_RISING
        self._share = min(max(self._share + change, 0.0), 1.0)
        return trim + self._share * _FULL_BEND if self._share else trim
