"""Unitree's `arm_sdk`: a program moves arms and waist, while our controller keeps the balance."""

import numpy as np

from t09_sim.common.geometry import Array
from t09_sim.control.controller import Controller
from t09_sim.robot.joints import ARMS, JOINT_NAMES, UPPER_BODY, WAIST
from t09_sim.robot.motors import DQ, KP, Q

_JOINTS = list(range(len(JOINT_NAMES)))
_TOP_SPEED = 1.5  # rad/s


class ArmBlend:
    """With a weight of 0 the joints are ours, and at 1 the program's."""

    def __init__(self, robot: Controller) -> None:
        self._robot, self.weight = robot, 0.0
        self._rest: Array | None = None  # where our controller had them, while they are blended

    def aim(self, targets: Array, weight: float) -> None:
        self._targets, self.weight = targets, weight

    def prepare(self) -> None:
        """Before our controller's step: it has to balance round the arms as they really are."""
        robot, pins, weight = self._robot, self._robot.pins, self.weight
        if not weight and self._rest is None:
            return
        takes_waist = bool(self._targets[WAIST, KP].any())
        robot.pin(_JOINTS[UPPER_BODY if takes_waist else ARMS])
        if self._rest is None:
            self._rest = robot.sensed.body.joint_positions.copy()
        goal = self._blend_angles(self._rest)
        if not weight and self._is_at(goal):
            self.forget()
            pins.release()
            return
        lag = robot.sensed.body.joint_positions[ARMS] - goal[ARMS]
        pins.angles[ARMS] = self._approach(goal[ARMS] + weight * lag)
        pins.angles[WAIST] = np.where(self._targets[WAIST, KP] > 0, goal[WAIST], self._rest[WAIST])

    def mix_into(self, targets: Array) -> None:
        """The waist keeps our gains, since the balance rests on it."""
        if not self.weight or self._rest is None:
            return
        ours, theirs, weight = targets[ARMS], self._targets[ARMS], self.weight
        goal = self._blend_angles(self._rest)[ARMS]
        ours[:, Q] += weight * (goal - ours[:, Q])
        ours[:, DQ:] += weight * (theirs[:, DQ:] - ours[:, DQ:])

    def forget(self) -> None:
        self.weight, self._rest = 0.0, None

    def _blend_angles(self, rest: Array) -> Array:
        robot, goal = self._robot.description, rest.copy()
        goal[UPPER_BODY] += self.weight * (self._targets[UPPER_BODY, Q] - rest[UPPER_BODY])
        return goal.clip(robot.lower, robot.upper)

    def _is_at(self, goal: Array) -> bool:
        """During a walk, the waist is the policy's anyway."""
        pins, stance = self._robot.pins, self._robot.stance
        if stance and pins.holds_waist:
            waist = stance.plan.joint_positions[WAIST]
            if not np.allclose(waist, goal[WAIST], atol=0.01):
                return False
        return np.array_equal(pins.angles[ARMS], goal[ARMS])

    def _approach(self, angles: Array) -> Array:
        """A weight that drops at once must not fling the arms."""
        most, now = _TOP_SPEED * self._robot.step_time, self._robot.pins.angles[ARMS]
        return angles if self.weight == 1 else angles.clip(now - most, now + most)
