"""Moves towards a target that may itself move or jump, within a speed and an acceleration."""

import math

from t09_sim.common.geometry import Array, norm


def _capped(values: Array, length: float) -> Array:
    return values * min(1.0, length / max(norm(values), 1e-12))


class Pacer:
    """Speed and acceleration are per action step. A smooth target is followed without lag."""

    def __init__(self, speed: float, acceleration: float) -> None:
        self._speed, self._acceleration = speed, acceleration
        self._last: Array | float = 0.0

    def step(self, error: Array, moved: Array) -> Array:
        """The next move, for a target that is `error` away and has just `moved`."""
        along = _capped(moved, self._speed)
        rest = error - along
        # The most from which it can still stop there, in whole steps.
        brake = self._acceleration
        closing = _capped(rest, math.sqrt(brake * (brake / 4 + 2 * norm(rest))) - brake / 2)
        wanted = _capped(along + (rest if norm(rest) <= brake else closing), self._speed)
        self._last = step = self._last + _capped(wanted - self._last, brake)
        return step

    def stop(self) -> None:
        self._last = 0.0
