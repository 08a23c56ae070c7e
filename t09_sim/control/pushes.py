"""What pushes on the robot, apart from the floor and its load. Newtons, along the world's axes."""

import numpy as np

from t09_sim.common.geometry import Array, norm
from t09_sim.control.handling import Handling
from t09_sim.control.stumbling import stumbling_force
from t09_sim.robot.sensed import SensedRobot

_TRAIL_LENGTH = 0.3  # m
_LOAD = 15.0  # N of weight on an arm, which are no obstacle
_SMOOTHING = 0.25
_FEET = {0, 1}


class Pushes:
    """After the last step. It also knows the way back, which is sure to lead out of a contact."""

    def __init__(self, start: Array) -> None:
        self.on_parts = np.zeros((3, 3))  # the left arm, the right arm and the trunk
        self.lasting = np.zeros((3, 3))  # the same, without the peak of an impact
        self.total = np.zeros(3)  # in which a thing that is held against the body cancels out
        self.touches = self.stumbles = False
        self.handling = Handling()
        self._position = self._came_from = start[:2]

    def update(self, robot: SensedRobot, handling: Handling, *, walks: bool) -> None:
        forces = robot.contact_forces.copy()
        on_feet, self.on_parts, self.handling = forces[:2], forces[2:], handling
        for group in handling.on_loose - _FEET:
            if group in handling.carrying:
                forces[group] = 0
            else:  # it may be about to lift that thing
                forces[group, 2] += min(max(-forces[group, 2], 0), _LOAD)
        self.touches, self.total = bool(self.on_parts.any()), self.on_parts.sum(axis=0)
        self.lasting += _SMOOTHING * (self.on_parts - self.lasting)
        self.stumbles = False
        if walks:
            on_foot = stumbling_force(robot.measured, on_feet, handling.on_movable)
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
