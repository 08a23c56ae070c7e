"""Where the robot stands, and how low, to work at a point."""

import math
from dataclasses import dataclass

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.robot.joints import SIDES
from t09_sim.scene.entities import Entity
from t09_sim.tasks.skills.basics import Robot, Sight, crouch, direction, mirror
from t09_sim.tasks.skills.walking import map_floor, walk_to

_FROM_EDGE, _NEAREST, _FARTHEST = 0.31, 0.40, 0.54  # m ahead of the ankles
_FLOOR_SPOT = (0.33, 0.30)  # ahead and aside
# Points of the base frame, and the room that each needs for a squat: run-up, hips, feet, hands.
_BODY = vector([(-0.35, 0, 0), (-0.2, 0, 0), (0, 0, 0), (0.35, 0.2, 0), (0.35, -0.2, 0)])
_BODY_ROOM = vector([0.45, 0.35, 0.42, 0.2, 0.2])


@dataclass(frozen=True)
class Stand:
    """The point is `ahead`, and `aside` towards the hand that works."""

    heading: float
    side: str
    ahead: float
    aside: float = 0.17
    level: float = 0.0

    def place_for(self, point: Array) -> Array:
        spot = (self.ahead, -mirror(self.side) * self.aside, point[2])
        return vector(point - rotation_z(self.heading) @ spot)

    def take(self, robot: Robot, point: Array, slack: float = 0.06) -> None:
        """Walk there, unless the robot is within `slack` of it, and crouch."""
        here, place = robot.state.footprint, self.place_for(point)
        if norm(place - here.position) > slack or abs(wrap_angle(self.heading - here.yaw)) > 0.15:
            walk_to(robot, place, self.heading)
        crouch(robot, self.level)


def level_for(height: float) -> float:
    """The crouch from which a hand works well at that height."""
    return 0.0 if height > 0.62 else min(round((0.78 - height) / 0.55, 2), 1.0)


def stand_at_top(robot: Robot, top: Entity, point: Array, sides: tuple[str, ...]) -> Stand:
    """At the edge from which the point is in reach, and that is least out of the way."""
    x, y, _ = rotation_z(-top.yaw) @ (point - top.position)
    insets = vector(top.size)[[0, 1, 0, 1]] / 2 + [x, y, -x, -y]
    floor, here = map_floor(Sight(robot)), robot.state.footprint
    costs = {}
    for edge, inset in enumerate(insets):
        for side in sides:
            ahead = min(max(inset + _FROM_EDGE, _NEAREST), _FARTHEST)
            stand = Stand(wrap_angle(top.yaw + edge * math.pi / 2), side, ahead)
            place = stand.place_for(point)
            behind = floor.room_at(vector([place - 0.3 * direction(stand.heading)]))[0]
            costs[stand] = (
                norm(place - here.position)
                + 50 * max(inset + _FROM_EDGE - _FARTHEST, 0)
                + 20 * max(0.4 - behind, 0)
            )
    return min(costs, key=costs.__getitem__)


def stand_on_floor(robot: Robot, thing: Entity, usual_yaw: float) -> Stand:
    """With room for a squat. A block's faces have to suit a palm that is turned by `usual_yaw`."""
    floor, here = map_floor(Sight(robot), [thing.name]), robot.state.footprint
    point, costs = vector(thing.position), {}
    for side in SIDES:
        headings = np.linspace(-math.pi, math.pi, 16, endpoint=False)
        if not is_round(thing):
            square_on = level_yaw(thing) - mirror(side) * usual_yaw
            headings = square_on + np.add.outer(np.arange(4) * math.pi / 2, [-0.25, 0]).ravel()
        for heading in headings:
            stand = Stand(wrap_angle(heading), side, *_FLOOR_SPOT, level=1.0)
            place = stand.place_for(point)
            room = floor.room_at(place + _BODY @ rotation_z(-heading))
            costs[stand] = (
                norm(place - 0.3 * direction(heading) - here.position)
                + 0.2 * abs(wrap_angle(heading - here.yaw))
                + 40 * float((_BODY_ROOM - room).clip(min=0).sum())
            )
    return min(costs, key=costs.__getitem__)


def is_round(thing: Entity) -> bool:
    """From above."""
    shape = next(part.shape for part in thing.all_parts if part.solid)
    return shape == "sphere" or (shape == "cylinder" and abs(thing.pose.rotation[2, 2]) > 0.7)


def level_yaw(thing: Entity) -> float:
    """Of one of its level axes; for a can that lies, its length."""
    axes = thing.pose.rotation
    axis = axes[:, 2] if abs(axes[2, 2]) < 0.7 else axes[:, 0]
    return math.atan2(axis[1], axis[0])
