"""What pushes on the robot, apart from the floor. Newtons, along the world's axes."""

from collections.abc import Container

import numpy as np

from t09_sim.common.geometry import Array, norm
from t09_sim.control.stumbling import stumbling_force
from t09_sim.robot.sensed import SensedRobot

_TRAIL_LENGTH = 0.3  # m


class Pushes:
    """After the last step. It also knows the way back, which is sure to lead out of a contact."""

    def __init__(self, start: Array) -> None:
        self.on_parts = np.zeros((3, 3))  # the left arm, the right arm and the trunk
        self.total = np.zeros(3)  # in which a thing that is held against the body cancels out
        self.touches = self.stumbles = False
        self._position = self._came_from = start[:2]

    def update(self, robot: SensedRobot, on_loose: Container[str], *, walks: bool) -> None:
        """`on_loose` are the links that touch a loose thing."""
        on_feet, self.on_parts = robot.contact_forces[:2], robot.contact_forces[2:]
        self.touches, self.total = bool(self.on_parts.any()), self.on_parts.sum(axis=0)
        self.stumbles = False
        if walks:
            on_foot = stumbling_force(robot.measured, on_feet, on_loose)
            self.stumbles, self.total = bool(on_foot.any()), self.total + on_foot
        self._position = robot.body.pelvis.position[:2]
        behind = norm(self.way_back)
        if behind > 1:
            self._came_from = self._position + _TRAIL_LENGTH * self.way_back / behind

    @property
    def strengths(self) -> Array:
        """Of `on_parts`."""
        return np.sqrt(np.square(self.on_parts).sum(axis=1))

    @property
    def way_back(self) -> Array:
        """Towards where the robot has come from, along x and y: 1 long after a walk."""
        return (self._came_from - self._position) / _TRAIL_LENGTH
