"""Getting to a place and heading, round whatever is in the way."""

import math
from collections.abc import Callable

import numpy as np

from t09_sim.agents.skills import checked
from t09_sim.client import Robot
from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.scene.floor_map import ROOM_TO_PASS, FloorMap

_CRUISE = vector([0.36, 0.16, 0.5])  # vx, vy, wz: what the policies track well
_TURN_SPEED = 0.8
_SHORTEST_WALK = 2.0  # s; shorter walks are less exact
_HEADING_TOLERANCE = 0.12
_SIDESTEP = 0.45  # m: a shorter way is not worth turning for
_GENTLE = 0.9  # rad of turning, or of walking askew, that one arc can take


def direction(heading: float) -> Array:
    return rotation_z(heading)[:, 0]


def bearing(offset: Array) -> float:
    return math.atan2(offset[1], offset[0])


def turn_to(robot: Robot, heading: float) -> None:
    turn = wrap_angle(heading - robot.state.pelvis.yaw)
    checked(robot.base(wz=math.copysign(_TURN_SPEED, turn), duration=abs(turn) / _TURN_SPEED))


def walk_to(
    robot: Robot, position: Array, heading: float, tolerance: float, tries: int = 1
) -> bool:
    """Walk the pelvis to (x, y) along one arc, and again if that ends too far off.

    Returns False if something was in the way.
    """
    for _ in range(tries):
        pelvis = robot.state.pelvis
        offset, turn = position[:2] - pelvis.position[:2], wrap_angle(heading - pelvis.yaw)
        if norm(offset) < tolerance and abs(turn) < _HEADING_TOLERANCE:
            break
        along = rotation_z(-pelvis.yaw - turn / 2)[:2, :2] @ offset / np.sinc(turn / math.tau)
        travel = vector([*along, turn])
        duration = math.ceil(max(_SHORTEST_WALK, *np.abs(travel) / _CRUISE) * 5) / 5
        vx, vy, wz = travel / duration
        if checked(robot.base(vx, vy, wz, duration)).reason == "obstacle":
            return False
    return True


def take_leg(
    robot: Robot,
    floor: FloorMap,
    goal: Array,
    heading: float,
    longest: float,
    bumped: Callable[[Array], None],
) -> bool:
    """Walk one stretch of the way, of at most `longest` m. Returns whether that was the last."""
    pelvis = robot.state.pelvis
    waypoint = floor.next_waypoint(pelvis.position, goal)
    offset = (waypoint - pelvis.position) * [1, 1, 0]
    way, length = bearing(offset), max(norm(offset), 1e-9)
    is_last = waypoint is goal and length < longest + _SIDESTEP
    if not is_last:
        waypoint = pelvis.position + offset * min(1.0, longest / length)
    turn = wrap_angle(heading - pelvis.yaw)
    # An arc that turns by an angle bulges from its chord by angle * length / 8.
    widest_arc = 8 * max(floor.room_along(pelvis.position, waypoint) - ROOM_TO_PASS, 0.05) / length
    gentlest, askew = min(_GENTLE, widest_arc), abs(wrap_angle(way - pelvis.yaw - turn / 2))
    if is_last and (length < _SIDESTEP or (abs(turn) < gentlest and askew < _GENTLE)):
        if abs(turn) > _GENTLE:
            turn_to(robot, heading)
        is_free = walk_to(robot, goal, heading, tolerance=0.1)
    elif length < _SIDESTEP:
        is_free = walk_to(robot, waypoint, pelvis.yaw, tolerance=0)
    else:
        if abs(wrap_angle(way - pelvis.yaw)) > gentlest:
            turn_to(robot, way)
        is_free = walk_to(robot, waypoint, way, tolerance=0)
        if is_free and is_last and abs(wrap_angle(heading - way)) > 2 * _HEADING_TOLERANCE:
            turn_to(robot, heading)
    if not is_free:
        here = robot.state.pelvis
        bumped(here.position + 0.25 * direction(way))
        walk_to(robot, here.position - 0.3 * direction(way), here.yaw, tolerance=0)
    return is_last and is_free
