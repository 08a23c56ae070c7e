"""What happens to one free entity: it is picked up, put down, lost or knocked away."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from t09_sim.common.geometry import Array, norm
from t09_sim.scene.state import ObjectState, is_robot

_SURE_STEPS = 4  # for which a contact has to hold, or to be gone; engines miss single ones
_STILL, _KNOCKED, _FALLEN = 0.005, 0.08, 0.05  # m
_SLOW = 0.01  # m/s


class Change(Enum):
    """Of where a thing is."""

    PICKED_UP = auto()
    PUT_DOWN = auto()
    FELL = auto()  # out of a hand
    KNOCKED = auto()


class _Phase(Enum):
    RESTING = auto()
    CARRIED = auto()
    RELEASED = auto()
    ROLLING = auto()


@dataclass(frozen=True, eq=False)
class Happening:
    """A change, with its step, where the thing was then, and the robot's link that touched it."""

    change: Change
    step: int
    position: Array
    link: str

    @property
    def side(self) -> str:
        return self.link.partition("_")[0]


def hand_on(thing: ObjectState) -> str:
    """One of the hands' links that touch it, or nothing."""
    return next((name for name in thing.contacts if "_hand_" in name), "")


class ObjectStory:
    """Takes the entity's state at each step, in order."""

    def __init__(self, start: ObjectState) -> None:
        self.happenings: list[Happening] = []
        self._phase = _Phase.RESTING
        self._since, self._place, self._link = 0, start.pose.position, ""
        self._steps_held = 0

    @property
    def is_carried(self) -> bool:
        return self._phase in (_Phase.CARRIED, _Phase.RELEASED)

    def follow(self, thing: ObjectState, step: int, *, rides: bool = False) -> None:
        """It `rides` if it moves along with a drawer or a tray that it lies in."""
        hand = hand_on(thing)
        hangs_in_hand = hand and all(map(is_robot, thing.contacts))
        self._steps_held = self._steps_held + 1 if hangs_in_hand else 0
        if hand and (self._steps_held >= _SURE_STEPS or self.is_carried):
            is_new = not self.is_carried
            self._phase = _Phase.CARRIED
            self._since, self._place, self._link = step, thing.pose.position, hand
            if is_new:
                self._note(Change.PICKED_UP, step)
        elif self.is_carried:
            self._phase = _Phase.RELEASED
            self._follow_release(thing, step)
        elif rides:
            self._rest(thing, step)
        elif self._phase is _Phase.RESTING:
            self._follow_rest(thing, step)
        elif norm(thing.velocity) < _SLOW:
            self._rest(thing, step)

    def _follow_release(self, thing: ObjectState, step: int) -> None:
        if self._place[2] - thing.pose.position[2] > _FALLEN:
            self._phase = _Phase.ROLLING
            self._note(Change.FELL, self._since + 1)
        elif step - self._since > _SURE_STEPS:
            self._note(Change.PUT_DOWN, self._since + 1)
            self._rest(thing, step)
            if norm(thing.velocity) >= _SLOW:  # it rolls on by itself, and nothing has knocked it
                self._phase = _Phase.ROLLING

    def _follow_rest(self, thing: ObjectState, step: int) -> None:
        moved = math.dist(thing.pose.position, self._place)
        touched = next(filter(is_robot, thing.contacts), "")
        if moved < _STILL:
            self._since, self._link = step, touched
        elif moved > _KNOCKED and not thing.in_hand:
            self._phase = _Phase.ROLLING
            self._note(Change.KNOCKED, self._since + 1)
        elif norm(thing.velocity) < _SLOW and not touched:
            self._rest(thing, step)
        self._link = self._link or touched

    def _rest(self, thing: ObjectState, step: int) -> None:
        self._phase = _Phase.RESTING
        self._since, self._place, self._link = step, thing.pose.position, ""

    def _note(self, change: Change, step: int) -> None:
        self.happenings.append(Happening(change, step, self._place, self._link))
