"""Absolute moves, built from the robot's relative commands."""

import math
import re

from t09_sim.agents.world import Thing
from t09_sim.client import Feedback, Pose, Robot
from t09_sim.common.geometry import Array, rotation_from_rpy, rpy_from_rotation, vector

_LOWEST_POCKET = 0.035  # m above the floor; any lower, and the fingers meet it


class GiveUpError(Exception):
    """No further command can help: the robot fell, or the budget or the episode is over."""


def checked(feedback: Feedback) -> Feedback:
    if feedback.status in ("fallen", "ended", "error") or feedback.reason in ("fallen", "budget"):
        raise GiveUpError(feedback.message)
    return feedback


def read_text(pattern: str, text: str) -> str:
    """The pattern's group in the instruction, the rules or the manual."""
    match = re.search(pattern, text)
    if not match:
        raise GiveUpError(f"the task's text has nothing like {pattern!r}")
    return match[1]


class Grasp:
    """The manual's recipe for the right hand, m and rad."""

    def __init__(self, manual: str) -> None:
        def numbers(before: str) -> tuple[float, ...]:
            return tuple(map(float, read_text(rf"{before} \((.+?)\)", manual).split(",")))

        self.pocket, self.palm_rpy = numbers("centre sits at"), numbers("roll, pitch, yaw =")
        self.pick_spot, self.place_spot = (
            numbers(r"1\. Stand .* is at"),
            numbers(r"top\. Stand .* is at"),
        )
        self.empty_closure = float(read_text(r"stays below ([\d.]+)", manual))


def mirrored(side: str, right_side: tuple[float, ...]) -> Array:
    return vector(right_side) * [1, -1 if side == "left" else 1, 1]


class Arm:
    """One arm, steered by the spot in its hand where a grasped object sits."""

    def __init__(self, robot: Robot, side: str, grasp: Grasp) -> None:
        self.side, self._robot, self._grasp = side, robot, grasp
        self._mirror, self.turn = -1.0 if side == "left" else 1.0, 0.0  # from the usual yaw
        self.pocket = self.mirrored(grasp.pocket)  # in the palm's frame

    def mirrored(self, right_side: tuple[float, ...]) -> Array:
        return mirrored(self.side, right_side)

    def aim_at(self, thing: Thing) -> None:
        """Have the next moves turn the palm square to a cube's faces."""
        usual = self._robot.state.pelvis.yaw + self._mirror * self._grasp.palm_rpy[2]
        self.turn = 0.0 if thing.yaw is None else math.remainder(thing.yaw - usual, math.pi / 2)

    @property
    def palm(self) -> Pose:
        return self._robot.state.palms[self.side]

    @property
    def pocket_position(self) -> Array:
        return self.palm.apply(self.pocket)

    def move_pocket(self, position: Array, duration: float = 0) -> Feedback:
        """Take the pocket to a world position, with the palm turned as for a grasp."""
        roll, pitch, yaw = self._grasp.palm_rpy
        heading = self._robot.state.pelvis.yaw + self.turn
        position = vector([*position[:2], max(position[2], _LOWEST_POCKET)])
        rotation = rotation_from_rpy([self._mirror * roll, pitch, heading + self._mirror * yaw])
        palm = self.palm
        shift = position - rotation @ self.pocket - palm.position
        turn = rpy_from_rotation(rotation @ palm.rotation.T)
        return checked(self._robot.eef(self.side, shift, turn, frame="world", duration=duration))

    def raise_by(self, height: float, duration: float = 0) -> Feedback:
        return checked(self._robot.eef(self.side, (0, 0, height), duration=duration))

    @property
    def feels_something(self) -> bool:
        """After closing: whether the fingers stopped short."""
        return self._robot.state.closures[self.side] < self._grasp.empty_closure

    def close(self, amount: float) -> None:
        checked(self._robot.hand(self.side, amount))
