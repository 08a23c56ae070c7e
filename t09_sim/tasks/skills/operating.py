"""Working what is on a joint: drawers and cupboard doors."""

import math

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, vector
from t09_sim.scene.entities import Entity
from t09_sim.tasks.skills.basics import (
    KNUCKLES,
    UP,
    Robot,
    Sight,
    bearing,
    direction,
    grip,
    mirror,
    move,
    palm_rotation,
    shift,
    step_back,
    tuck_hands,
)
from t09_sim.tasks.skills.stands import Stand

_HOOK, _HOOK_RPY = vector([0.15, 0.012, 0]), (-1.57, 1.05, 0)  # the inside of the open fingers
_PULL_ANGLE, _PUSH_ANGLE, _ARC_STEP = 0.85, 0.9, 0.3  # rad: from one stand, and in one move
_PUSH_STROKE = 0.2  # m from one stand


def pull(robot: Robot, name: str, to: float, side: str = "right") -> None:
    """Open a drawer or a door to that joint position, with open fingers behind its handle."""
    grip(robot, side, 0)
    is_hinged = _is_hinged(Sight(robot).scene[name])
    for _ in range(4):
        position = _position(robot, name)
        if position > 0.87 * to:
            return
        _hook_and_pull(robot, name, min(to, position + _PULL_ANGLE) if is_hinged else to, side)


def push(robot: Robot, name: str, side: str = "") -> None:
    """Close a drawer or a door, with a fist on its handle."""
    side = side or ("left" if "right" in Sight(robot).busy_hands else "right")
    is_hinged = _is_hinged(Sight(robot).scene[name])
    tolerance = 0.025 if is_hinged else 0.006
    for _ in range(5):
        way = -_position(robot, name)
        if abs(way) < tolerance:
            return
        stroke = _PUSH_ANGLE if is_hinged else _PUSH_STROKE
        _push_from_one_stand(robot, name, way / math.ceil(abs(way) / stroke), side)


def _hook_and_pull(robot: Robot, name: str, to: float, side: str) -> None:
    tuck_hands(robot)
    thing, start = Sight(robot).scene[name], _position(robot, name)
    is_hinged, first = _is_hinged(thing), thing.pose_at(start)
    aside = 0.08 if is_hinged else 0.17
    Stand(first.yaw, side, 0.5, aside).take(robot, first.apply(_bar(thing)))

    thing = Sight(robot).scene[name]

    def move_hook(position: float, rise: float, into_gap: float) -> None:
        pose = thing.pose_at(position)
        rotation = palm_rotation(side, _HOOK_RPY, pose.yaw)
        point = pose.apply(_bar(thing) + vector([into_gap, 0, rise]))
        move(robot, {side: (point - rotation @ (_HOOK * [1, mirror(side), 1]), rotation)})

    move_hook(start, 0.06, 0.008)
    move_hook(start, 0, 0.008)
    moves = math.ceil((to - start) / _ARC_STEP) if is_hinged else 1
    for position in np.linspace(start, to, moves + 1)[1:]:
        move_hook(position, 0, 0.004)
    reached = _position(robot, name)
    move_hook(reached, 0, 0.012)
    shift(robot, side, 0.07 * UP)
    step_back(robot, 0.25)


def _push_from_one_stand(robot: Robot, name: str, way: float, side: str) -> None:
    thing, start = Sight(robot).scene[name], _position(robot, name)
    tuck_hands(robot)
    grip(robot, side, 1)
    spot = _bar(thing) - vector([0.008, 0, 0])

    def point_at(position: float) -> Array:
        return thing.pose_at(position).apply(spot)

    chord = point_at(start + way) - point_at(start)
    heading = bearing(chord)
    Stand(heading, side, 0.34, 0.2).take(robot, point_at(start))
    thing, start = Sight(robot).scene[name], _position(robot, name)
    _move_fist(robot, side, point_at(start) - 0.05 * direction(heading), heading)
    moves = math.ceil(abs(way) / (2 * _ARC_STEP)) if _is_hinged(thing) else 1
    for position in np.linspace(start, start + way, moves + 1)[1:]:
        beyond = 0.025 if position < abs(way) / 4 else 0.0
        _move_fist(robot, side, point_at(position) + beyond * chord / norm(chord), heading)
    shift(robot, side, -0.06 * direction(heading))


def _move_fist(robot: Robot, side: str, point: Array, heading: float) -> None:
    rotation = palm_rotation(side, (0, 0, 0), heading)
    move(robot, {side: (point - rotation @ (KNUCKLES * [1, mirror(side), 1]), rotation)})


def _bar(thing: Entity) -> Array:
    """The middle of its handle, in its own frame."""
    pose: Pose = next(part.pose for part in thing.parts if part.name == "handle")
    return pose.position


def _is_hinged(thing: Entity) -> bool:
    return thing.joint is not None and thing.joint.kind == "hinge"


def _position(robot: Robot, name: str) -> float:
    return float(robot.truth().state.joints[name].position)
