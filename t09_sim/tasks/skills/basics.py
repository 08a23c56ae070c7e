"""What the skills share: one look at the scene, and commands in the world frame."""

import math
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from t09_sim.common.geometry import Array, rotation_from_rpy, rpy_from_rotation, vector
from t09_sim.robot.joints import SIDES
from t09_sim.robot.reports import Feedback, Status
from t09_sim.scene.entities import Entity

type Robot = Any  # `t09_sim.client.Robot`, which a task cannot import: it needs ROS
UP = vector([0, 0, 1])
KNUCKLES = vector([0.122, 0.032, 0.02])  # the front of the right fist, in its palm's frame
_HOPELESS = (Status.FALLEN, Status.ENDED, Status.ERROR)


class GiveUpError(Exception):
    """No further command can help. A solver may let it pass, which finishes the episode."""


class Sight:
    """One look at the ground truth. `sight[name]` is that entity where it is now."""

    def __init__(self, robot: Robot) -> None:
        truth = robot.truth()
        self.scene, self.state = truth.scene, truth.state
        objects = self.state.objects
        self.entities: dict[str, Entity] = {
            it.name: it.at(objects[it.name].pose) if it.is_moving else it
            for it in self.scene.entities
        }

    def __getitem__(self, name: str) -> Entity:
        """For a table's name, its top."""
        return self.entities.get(name) or self.entities[f"{name}_top"]

    def hand_on(self, name: str) -> str | None:
        links = self.state.objects[name].contacts
        sides = (side for side in SIDES if any(it.startswith(f"{side}_hand") for it in links))
        return next(sides, None)

    @property
    def busy_hands(self) -> set[str]:
        return {side for it in self.scene.free if (side := self.hand_on(it.name))}


def checked(feedback: Feedback) -> Feedback:
    if feedback.status in _HOPELESS or feedback.reason in ("fallen", "budget"):
        raise GiveUpError(feedback.message)
    return feedback


def mirror(side: str) -> int:
    """By which the right side's y, roll and yaw become this side's."""
    return -1 if side == "left" else 1


def direction(heading: float) -> Array:
    return vector([math.cos(heading), math.sin(heading), 0])


def bearing(offset: Array) -> float:
    return math.atan2(offset[1], offset[0])


def palm_rotation(side: str, right_rpy: tuple[float, float, float], heading: float) -> Array:
    roll, pitch, yaw = right_rpy
    return rotation_from_rpy([mirror(side) * roll, pitch, heading + mirror(side) * yaw])


def move(robot: Robot, poses: Mapping[str, tuple[ArrayLike, Array]], **options: object) -> Feedback:
    """Palms by side, each to a position and a rotation. `options` are those of `reach`."""
    targets = {
        side: {"position": position, "rpy": rpy_from_rotation(rotation)}
        for side, (position, rotation) in poses.items()
    }
    return checked(robot.reach(**targets, **{"frame": "world", **options}))


def shift(robot: Robot, side: str, way: Array) -> Feedback:
    return checked(robot.eef(side, way, frame="world"))


def grip(robot: Robot, side: str, closure: float) -> None:
    if abs(robot.state.closures[side] - closure) > 0.05:
        checked(robot.hand(side, closure))


def crouch(robot: Robot, level: float) -> None:
    if robot.state.crouch_level != level:
        checked(robot.squat(level))


def step_back(robot: Robot, distance: float) -> None:
    crouch(robot, 0)
    checked(robot.go_to(-distance, 0, 0, frame="base"))


def hold_hands_at(robot: Robot, ahead: float, aside: float, height: float) -> None:
    """In the base frame. An empty hand points forwards, and a full one stays turned as it is."""
    busy, state, targets = Sight(robot).busy_hands, robot.state, {}
    for side in SIDES:
        position = (ahead, -mirror(side) * aside, height)
        if math.dist(state.footprint.to_local(state.palms[side].position), position) > 0.04:
            targets[side] = {"position": position} | ({} if side in busy else {"rpy": (0, 0, 0)})
    if targets:
        checked(robot.reach(**targets))


def raise_hands(robot: Robot, over: float) -> None:
    """So that they pass over a top of that height, and what stands on it."""
    hold_hands_at(robot, 0.19, 0.23, min(max(over + 0.24, 0.86), 1.08))


def tuck_hands(robot: Robot) -> None:
    """So that the robot can stand close to something tall."""
    hold_hands_at(robot, 0.06, 0.27, 0.84)
