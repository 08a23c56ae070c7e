"""Seeded mishaps, of which no agent is told: a walk veers off, or an arm is knocked aside."""

import math

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.robot.joints import ARM, JOINT_NAMES, SIDES

_GAP, _LENGTH = (0.3, 2.5), (0.6, 1.2)  # s
_MOST_DRIFT = vector([0.2, 0.25, 0.45])  # m/s and rad/s
_MOST_KNOCK = vector([0.16, 0.12, 0.16, 0.16, 0, 0, 0])  # rad, in an arm's joints
_STREAM = 0xD157  # keeps these draws apart from others of the same seed


class Disturbances:
    """For one episode. Each swells and fades, and then there is a gap."""

    def __init__(self, step_time: float, key: tuple[int, int] | None = None) -> None:
        """`key` is the seed and the layout. Without one, nothing happens."""
        self._step_time = step_time
        self._draws = np.random.default_rng([_STREAM, *key]) if key else None
        self.drift = np.zeros(3)  # what a walk's velocity gains in this step
        self.knock: Array | None = None  # what the joints' targets gain
        self._time = self._length = 0.0

    def advance(self, *, is_touching: bool) -> None:
        """After each step. A robot that touches or holds something is left alone."""
        if self._draws is None:
            return
        self._time += self._step_time
        if self._time >= self._length:
            self._draw_next(self._draws)
        if is_touching and self._time <= 0:
            self._time = self._length  # this one is left out
        strength = math.sin(math.pi * max(self._time, 0) / self._length) ** 2
        self.drift, self.knock = strength * self._most_drift, strength * self._most_knock

    def _draw_next(self, draws: np.random.Generator) -> None:
        self._time, self._length = -draws.uniform(*_GAP), draws.uniform(*_LENGTH)
        self._most_drift = draws.uniform(-_MOST_DRIFT, _MOST_DRIFT)
        self._most_knock = np.zeros(len(JOINT_NAMES))
        for side in SIDES:
            self._most_knock[ARM[side]] = draws.uniform(-_MOST_KNOCK, _MOST_KNOCK)
