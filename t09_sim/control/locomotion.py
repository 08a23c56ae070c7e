"""What Unitree's `LocoClient` asks of the legs: a velocity for a time, a height, or a squat."""

import math

from t09_sim.common.geometry import Array, vector
from t09_sim.control.commands import Squat
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import Job, Motion
from t09_sim.control.motions.squat import squat

_LOWEST_STAND, _SQUAT = 0.25, 1.0  # crouch levels


class Locomotion:
    """Our walkers walk upright, so a robot that stands low rises for a walk, and sinks after it."""

    def __init__(self, robot: Controller) -> None:
        self._robot = robot
        self.reset()

    def reset(self) -> None:
        self.squats, self._standing_level = False, 0.0
        self._velocity, self._steps_left = vector([0, 0, 0]), 0
        self._level: float | None = None  # that the last change was to
        self._change: Motion | None = None
        self._stance = self._robot.stance

    @property
    def stand_height(self) -> float:
        return self._robot.sensed.height_at(self._standing_level)

    def set_stand_height(self, height: float) -> None:
        self._standing_level = min(self._robot.sensed.level_for(height), _LOWEST_STAND)
        self._try_again()

    def set_squat(self, squats: bool) -> None:
        self.squats = squats
        self._try_again()

    def walk(self, velocity: Array, duration: float) -> None:
        steps = math.ceil(duration / self._robot.step_time - 1e-9)
        self._velocity, self._steps_left = velocity, steps if velocity.any() else 0

    def advance(self, cmd_vel: Array | None) -> Array | None:
        """Before a step. Returns the velocity at which to walk in it."""
        if self.squats:
            self._steps_left, cmd_vel = 0, None
        velocity = self._velocity if self._steps_left > 0 else cmd_vel
        level = _SQUAT if self.squats else self._standing_level if velocity is None else 0.0
        if self._robot.stance and self._robot.stance is not self._stance:
            # Steps, perhaps to save its balance, have stood it up.
            self._stance, self._level = self._robot.stance, None
        if level != self._level:
            self._level, self._change = level, None
            if level != self._robot.level:
                self._change = squat(self._robot, Squat(level, 0.0), Job(0))
        if self._change and next(self._change, None):
            return None
        self._change = None
        self._steps_left -= 1
        return velocity

    def _try_again(self) -> None:
        if not self._change:
            self._level = None
