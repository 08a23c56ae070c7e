"""What a sensor works from, and what it has to provide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from t09_sim.common.geometry import Array, Pose
from t09_sim.robot.signals import BodyState

EpisodeKey = tuple[int, int]  # the seed and the layout


@dataclass(frozen=True, eq=False)
class TrueState:
    """One moment of the physics. An agent is only ever given what sensors make of it."""

    step: int
    body: BodyState
    acceleration: Array  # of the pelvis since the last moment: the world's axes, without gravity
    objects: dict[str, Pose]  # the moving entities
    efforts: Array  # the torque of each joint's drive, N m
    path: Sequence[BodyState]  # at even times from the last moment to this one, with both
    early: float = 0.0  # s by which it comes before the end of its step


class Sensor[Reading](Protocol):
    """For one episode. Its noise follows from the episode's numbers and the step alone."""

    period: int = 1  # action steps between two readings; with 0, it is read only when asked

    def read(self, truth: TrueState) -> Reading: ...

    def is_due(self, step: int) -> bool:
        return self.period > 0 and step % self.period == 0


def period_for(rate: float, action_rate: int) -> int:
    """The nearest to a rate in Hz, where 0 stays 0."""
    return max(1, math.floor(min(action_rate / rate, 1e9) + 0.5)) if rate else 0


def draws_for(sensor: str, *numbers: int) -> np.random.Generator:
    """The same whenever the name and the numbers are."""
    return np.random.default_rng([*sensor.encode(), *numbers])
