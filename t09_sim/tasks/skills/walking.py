"""Getting to a place, round whatever is in the way."""

import math
from collections.abc import Collection

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.scene.entities import FLOOR, WALL
from t09_sim.scene.floor_map import CELL, FloorMap, floor_cells
from t09_sim.tasks.skills.basics import Robot, Sight, bearing, checked, crouch, direction

_ROOM = 0.52  # m around the pelvis, to pass and to turn with the hands out
_HEAD_HEIGHT = 1.4
_SHORT_WAY, _SMALL_TURN = 0.75, 0.6  # that need no turn towards the way, and no stop for a turn
_MOST_LEGS = 10


def map_floor(sight: Sight, ignoring: Collection[str] = ()) -> FloorMap:
    """What is in a hand is not in the way."""
    cells = floor_cells(vector(sight.scene.room_size))
    blocked, loose = np.zeros(cells.shape[:2], bool), []
    for it in sight.entities.values():
        is_room = it.part_of in (FLOOR, WALL)
        is_overhead = it.position[2] - it.extent[2] / 2 > _HEAD_HEIGHT
        if is_room or is_overhead or not it.solid or it.name in ignoring:
            continue
        if it.is_free and sight.hand_on(it.name):
            continue
        if it.is_free and max(it.size) < 0.15:
            loose += [vector(it.position)] if it.position[2] < 0.15 else []
            continue
        local = (cells - it.position[:2]) @ rotation_z(it.yaw)[:2, :2]
        blocked |= (np.abs(local) <= np.maximum(vector(it.extent[:2]) / 2, CELL * 0.75)).all(
            axis=-1
        )
    return FloorMap(cells, blocked, loose, _ROOM)


def walk_to(robot: Robot, place: Array, heading: float) -> None:
    """It leaves a tight spot without turning, and comes into one straight."""
    crouch(robot, 0)
    goal, floor = vector([*place[:2], 0]), map_floor(Sight(robot))
    if not _is_a_step_away(robot, floor, goal, heading):
        _step_clear(robot, floor)
        run_up = _nearest_room(floor, goal, heading)
        is_tight = norm(run_up - goal) > 0.12
        run_up = run_up if is_tight else goal
        _follow_way(robot, floor, run_up, heading)
        if is_tight and abs(wrap_angle(heading - robot.state.pelvis.yaw)) > _SMALL_TURN:
            checked(robot.go_to(*run_up[:2], heading))
    checked(robot.go_to(*goal[:2], heading))


def walk_near(robot: Robot, name: str, gap: float = 0.55) -> None:
    """Stand so far before a piece of furniture, and face it."""
    thing = Sight(robot)[name]
    walk_to(robot, thing.position - (thing.size[0] / 2 + gap) * direction(thing.yaw), thing.yaw)


def walk_over(robot: Robot, mark: str) -> None:
    """To the middle of a mark on the floor."""
    middle = vector(Sight(robot)[mark].position)
    walk_to(robot, middle, bearing(middle - robot.state.footprint.position))


def push_through(robot: Robot, door: str, beyond: float = 1.5) -> None:
    """Walk through a door that opens away from its front, with the fists ahead."""
    leaf = Sight(robot)[door]
    middle, ahead = vector(leaf.position), direction(leaf.yaw)
    for side in ("left", "right"):
        checked(robot.hand(side, 1))
    checked(robot.reach({"position": (0.22, 0.16, 0.88)}, {"position": (0.22, -0.16, 0.88)}))
    walk_to(robot, middle - 0.7 * ahead, leaf.yaw)
    for _ in range(4):
        if checked(robot.go_to(*(middle + beyond * ahead)[:2], leaf.yaw)).ok:
            return
        passed = float((robot.state.footprint.position - middle) @ ahead)
        checked(robot.go_to(*(middle + (passed - 0.2) * ahead)[:2], leaf.yaw))


def _is_a_step_away(robot: Robot, floor: FloorMap, goal: Array, heading: float) -> bool:
    here = robot.state.footprint
    tightest = min(_ROOM, *floor.room_at(vector([here.position, goal])))
    return (
        norm(goal - here.position) < _SHORT_WAY
        and abs(wrap_angle(heading - here.yaw)) < _SMALL_TURN
        and floor.room_along(here.position, goal) >= tightest - CELL
    )


def _step_clear(robot: Robot, floor: FloorMap) -> None:
    here = robot.state.footprint
    clear = _nearest_room(floor, here.position, here.yaw)
    if norm(clear - here.position) > 0.06:
        checked(robot.go_to(*clear[:2], here.yaw))


def _nearest_room(floor: FloorMap, point: Array, heading: float) -> Array:
    """The point itself if it has room, and otherwise one behind or beside it."""
    offsets = [
        distance * direction(heading + math.pi + turn)
        for distance in np.arange(0, 0.55, CELL)
        for turn in (0, -0.6, 0.6, -1.4, 1.4)
    ]
    return vector(point + offsets[floor.room_at(point + vector(offsets)).clip(max=_ROOM).argmax()])


def _follow_way(robot: Robot, floor: FloorMap, goal: Array, heading: float) -> None:
    for _ in range(_MOST_LEGS):
        here = robot.state.footprint
        if norm(goal - here.position) < 0.15:
            return
        waypoint = floor.next_waypoint(here.position, goal)
        way = waypoint - here.position
        facing = bearing(way)
        if waypoint is goal and (norm(way) < _SHORT_WAY or abs(wrap_angle(heading - facing)) < 0.5):
            facing = heading
        elif norm(way) < 0.3:
            facing = here.yaw
        if checked(robot.go_to(*waypoint[:2], facing)).reason == "obstacle":
            checked(
                robot.go_to(*(robot.state.footprint.position - 0.25 * way / norm(way))[:2], facing)
            )
        elif waypoint is goal:
            return
