"""What a sensor works from, and what it has to provide."""

import math
from dataclasses import dataclass
from typing import Protocol

from t09_sim.common.geometry import Array, Pose
from t09_sim.robot.signals import BodyState


@dataclass(frozen=True, eq=False)
class TrueState:
    """One moment of the physics. An agent is only ever given what sensors make of it."""

    step: int
    body: BodyState
    acceleration: Array  # of the pelvis over the last step, along the world's axes, without gravity
    objects: dict[str, Pose]  # the moving entities


class Sensor[Reading](Protocol):
    """For one episode. Its noise follows from the episode's numbers and the step alone."""

    period: int = 1  # action steps between two readings; with 0, it is read only when asked

    def read(self, truth: TrueState) -> Reading: ...

    def is_due(self, step: int) -> bool:
        return self.period > 0 and step % self.period == 0


def period_for(rate: float, action_rate: int) -> int:
    """The nearest to a rate in Hz, where 0 stays 0."""
    return max(1, math.floor(min(action_rate / rate, 1e9) + 0.5)) if rate else 0
