"""Absolute moves, built from the robot's relative commands."""

import math
import re

import numpy as np
from scipy.spatial.transform import Rotation

from t09_sim.client import Feedback, Pose, Robot
from t09_sim.common.geometry import Array, norm, rotation_from_rpy, rotation_z, vector, wrap_angle

_CRUISE = vector([0.36, 0.16, 0.5])  # vx, vy, wz: what the policy tracks well
_SHORTEST_WALK = 2.0  # s; shorter walks are less exact
_HEADING_TOLERANCE = 0.12


class GiveUpError(Exception):
    """No further command can help: the robot fell, or the budget or the episode is over."""


def checked(feedback: Feedback) -> Feedback:
    if feedback.status in ("fallen", "ended", "error") or feedback.reason in ("fallen", "budget"):
        raise GiveUpError(feedback.message)
    return feedback


def read_text(pattern: str, text: str) -> str:
    """The pattern's group in the instruction, the rules or the manual."""
    if not (match := re.search(pattern, text)):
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


def walk_to(
    robot: Robot, position: Array, heading: float, tolerance: float, tries: int = 3
) -> bool:
    """Walk the pelvis to (x, y) along one arc, and again if that ends too far off.

    Returns False if something was in the way.
    """
    for _ in range(tries):
        pelvis = robot.state.pelvis
        offset = position[:2] - pelvis.position[:2]
        turn = wrap_angle(heading - pelvis.yaw)
        if norm(offset) < tolerance and abs(turn) < _HEADING_TOLERANCE:
            break
        along = rotation_z(-pelvis.yaw - turn / 2)[:2, :2] @ offset / np.sinc(turn / math.tau)
        travel = vector([*along, turn])
        duration = math.ceil(max(_SHORTEST_WALK, *np.abs(travel) / _CRUISE) * 5) / 5
        vx, vy, wz = travel / duration
        if checked(robot.base(vx, vy, wz, duration)).reason == "obstacle":
            return False
    return True


class Arm:
    """One arm, steered by the spot in its hand where a grasped ball sits."""

    def __init__(self, robot: Robot, side: str, grasp: Grasp) -> None:
        self.side, self._robot, self._grasp = side, robot, grasp
        self._mirror = -1.0 if side == "left" else 1.0
        self.pocket = self.mirrored(grasp.pocket)  # in the palm's frame

    def mirrored(self, right_side: tuple[float, ...]) -> Array:
        values = vector(right_side)
        values[1] *= self._mirror
        return values

    @property
    def palm(self) -> Pose:
        return self._robot.state.palms[self.side]

    @property
    def pocket_position(self) -> Array:
        return self.palm.apply(self.pocket)

    def move_pocket(self, position: Array, duration: float = 0) -> Feedback:
        """Take the pocket to a world position, with the palm turned as for a grasp."""
        roll, pitch, yaw = self._grasp.palm_rpy
        heading = self._robot.state.pelvis.yaw
        rotation = rotation_from_rpy([self._mirror * roll, pitch, heading + self._mirror * yaw])
        palm = self.palm
        shift = position - rotation @ self.pocket - palm.position
        turn = Rotation.from_matrix(rotation @ palm.rotation.T).as_euler("xyz")
        return checked(self._robot.eef(self.side, shift, turn, frame="world", duration=duration))

    def raise_by(self, height: float, duration: float = 0) -> Feedback:
        return checked(self._robot.eef(self.side, (0, 0, height), duration=duration))

    @property
    def feels_something(self) -> bool:
        """After closing: whether the fingers stopped short."""
        return self._robot.state.closures[self.side] < self._grasp.empty_closure

    def close(self, amount: float) -> None:
        checked(self._robot.hand(self.side, amount))
