"""What an agent believes of the room. Metres and radians, in the world frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array, rotation_z


@dataclass(frozen=True, eq=False)
class Thing:
    """The object to pick. Only a cube has a `yaw`."""

    position: Array
    width: float
    height: float
    yaw: float | None = None


@dataclass(frozen=True, eq=False)
class Outline:
    """A rectangle, seen from above."""

    center: Array
    size: Array
    yaw: float

    def to_local(self, points: Array) -> Array:
        return (points[..., :2] - self.center[:2]) @ rotation_z(self.yaw)[:2, :2]

    def covers(self, points: Array) -> NDArray[np.bool_]:
        return np.asarray((np.abs(self.to_local(points)) <= self.size[:2] / 2).all(axis=-1))
