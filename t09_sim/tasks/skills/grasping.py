"""Picking a thing up with one hand, and putting it down."""

import math
from dataclasses import replace

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_from_vector, vector, wrap_angle
from t09_sim.robot.joints import SIDES
from t09_sim.scene.entities import FLOOR, Entity
from t09_sim.tasks.skills.basics import (
    UP,
    GiveUpError,
    Robot,
    Sight,
    bearing,
    crouch,
    direction,
    grip,
    hold_hands_at,
    mirror,
    move,
    palm_rotation,
    raise_hands,
    shift,
    step_back,
    tuck_hands,
)
from t09_sim.tasks.skills.stands import (
    Stand,
    is_round,
    level_for,
    level_yaw,
    stand_at_top,
    stand_on_floor,
)

_ROLL, _PITCH = -1.57, 0.66  # of the right palm, in a grasp from above
_YAW_AT_FLOOR, _YAW_AT_TOP = -0.4, 0.15
_HOVER, _BELOW_TOP, _LOWEST = 0.1, 0.035, 0.035  # m
_FINGER_REACH = (0.06, 0.11, -0.07)  # m from the thing along the open fingers; the thumb is behind
_TALL, _HANG = 0.095, 0.07  # m: such a thing hangs so much lower from the fingers
_ATTEMPTS = 3


def pick(
    robot: Robot, name: str, *, side: str = "", out_of: str = "", to_stand: bool = False
) -> None:
    """From above; or from the side, if it stands in the shelf or cupboard `out_of`.

    `to_stand` it up again, a tall thing on a table is taken from the side too: it would tilt and
    creep out of the fingertips.
    """
    sides = (side,) if side else tuple(it for it in SIDES if it not in Sight(robot).busy_hands)
    for _ in range(_ATTEMPTS):
        if out_of and _is_in(Sight(robot), name, out_of):
            _grasp_in_furniture(robot, name, side or "right", out_of)
        elif to_stand and _stands_tall_on_table(Sight(robot), name):
            _grasp_on_table(robot, name, sides)
        else:
            _grasp_from_above(robot, name, sides)
        sight = Sight(robot)
        if sight.hand_on(name) and _support_of(sight, name) is None:
            crouch(robot, 0)
            return
    raise GiveUpError(f"could not pick up the {name}")


def place(robot: Robot, name: str, on: str, *, at: Array | None = None) -> None:
    """Stand what a hand holds on a table, or on a thing that is on one.

    `at` is the point on which it should rest, and by default the middle of that thing.
    """
    sight = Sight(robot)
    side = _hand_with(sight, name)
    target = _resting_point(sight[on]) if at is None else at
    raise_hands(robot, target[2])
    stand_at_top(robot, _top_under(sight, target), target, (side,)).take(robot, target)
    if at is None:
        target = _resting_point(Sight(robot)[on])
    for height in (0.07, 0.003):
        _bring(robot, name, side, target + height * UP)
    grip(robot, side, 0)
    fingers = robot.state.palms[side].rotation[:, 0]
    if fingers[2] > -0.3:  # it held the thing from the side
        shift(robot, side, -0.1 * fingers)
    shift(robot, side, _HOVER * UP)


def put_into(robot: Robot, name: str, container: str) -> None:
    """Let go of it low in an open drawer, or just within the rim of a box on the floor."""
    sight = Sight(robot)
    side, holder = _hand_with(sight, name), sight[container]
    _, rim = holder.solids.heights(holder.pose)
    is_tall = max(sight[name].size) > _TALL
    if holder.joint:
        heading, point = holder.yaw, holder.pose.apply((0.19 - holder.size[0] / 2, 0, 0))
        point[2], ahead, level = rim - 0.085, 0.5, 0.0
        raise_hands(robot, rim - 0.06)
    else:
        came = bearing(holder.position - robot.state.footprint.position)
        heading = came + math.remainder(holder.yaw - came, math.pi / 2)
        point = holder.position - (holder.size[0] / 2 - 0.09) * direction(heading)
        point[2], ahead, level = rim + 0.01, 0.5, level_for(rim + 0.1)
        if is_tall:  # or the crouch would knock it off on the rim
            shift(robot, side, 2 * _HANG * UP)
    Stand(heading, side, ahead, level=level).take(robot, point)
    rotation = palm_rotation(side, (_ROLL, 0.9 if holder.joint else _PITCH, 0), heading)
    for height in (rim + 0.07 + _HANG * is_tall, point[2] + 0.035):
        move(robot, {side: ((*point[:2], height), rotation)}, point="grasp")
    grip(robot, side, 0.3)
    shift(robot, side, (rim + 0.05 - point[2]) * UP)
    step_back(robot, 0.25)


def free_spot(robot: Robot, table: str) -> Array:
    """On a table's top, near an edge and far from what stands there."""
    sight, here = Sight(robot), robot.state.footprint.position
    top = sight[table]
    x, y = (edge / 2 - 0.14 for edge in top.size[:2])
    rim = [(side * x, along * y) for side in (-1, 1) for along in np.linspace(-0.8, 0.8, 7)]
    spots = [top.pose.apply((*it, top.size[2] / 2)) for it in rim]
    others = [it for it in sight.entities.values() if it.is_free and not sight.hand_on(it.name)]

    def cost(spot: Array) -> float:
        gaps = [it.distance_to(spot) for it in others]
        return norm(spot - here) - 30 * min([0.2, *gaps])

    return min(spots, key=cost)


def _grasp_from_above(robot: Robot, name: str, sides: tuple[str, ...]) -> None:
    sight = Sight(robot)
    point = vector(sight[name].position)
    top = _top_under(sight, point)
    if top.name == FLOOR:
        crouch(robot, 0)
        hold_hands_at(robot, 0.2, 0.26, 0.84)
        stand, usual = stand_on_floor(robot, sight[name], _YAW_AT_FLOOR), _YAW_AT_FLOOR
    else:
        raise_hands(robot, top.surface[2])
        stand, usual = stand_at_top(robot, top, point, sides), _YAW_AT_TOP
    side = stand.side
    grip(robot, side, 0)
    stand.take(robot, point)

    sight = Sight(robot)
    thing = sight[name]
    yaw = _choose_yaw(sight, thing, stand.heading + mirror(side) * usual)
    rotation = palm_rotation(side, (_ROLL, _PITCH, 0), yaw)
    bottom, highest = thing.solids.heights(thing.pose)
    height = max(highest - _BELOW_TOP, bottom + _LOWEST)
    for rise in (_HOVER, 0):
        x, y, _ = Sight(robot)[name].position
        move(robot, {side: ((x, y, height + rise), rotation)}, point="grasp")
    grip(robot, side, 1)
    shift(robot, side, _HOVER * UP)


def _grasp_in_furniture(robot: Robot, name: str, side: str, furniture: str) -> None:
    sight = Sight(robot)
    point, piece = vector(sight[name].position), sight[furniture]
    ahead, level = direction(piece.yaw), level_for(point[2])
    inset = piece.size[0] / 2 + float((point - piece.position) @ ahead)
    crouch(robot, 0)
    tuck_hands(robot)
    grip(robot, side, 0)
    Stand(piece.yaw, side, inset + 0.33 + 0.1 * level, 0.2, level).take(robot, point)
    rotation = palm_rotation(side, (0, 0.15 * level, 0), piece.yaw)
    _grasp_from_the_side(robot, name, side, rotation, (inset + 0.11) * ahead)
    shift(robot, side, 0.03 * UP)
    shift(robot, side, -(inset + 0.12) * ahead)


def _grasp_on_table(robot: Robot, name: str, sides: tuple[str, ...]) -> None:
    sight = Sight(robot)
    point = vector(sight[name].position)
    top = _top_under(sight, point)
    raise_hands(robot, top.surface[2])
    stand = stand_at_top(robot, top, point, sides)
    grip(robot, stand.side, 0)
    replace(stand, ahead=stand.ahead + 0.04).take(robot, point)
    rotation = palm_rotation(stand.side, (0, 0.2, 0), stand.heading)
    _grasp_from_the_side(robot, name, stand.side, rotation, 0.13 * direction(stand.heading))
    shift(robot, stand.side, _HOVER * UP)


def _grasp_from_the_side(robot: Robot, name: str, side: str, rotation: Array, way: Array) -> None:
    """The open hand comes along `way`."""
    for back in (way, np.zeros(3)):
        spot = Sight(robot)[name].position + 0.012 * UP - back
        move(robot, {side: (spot, rotation)}, point="grasp")
    grip(robot, side, 1)


def _stands_tall_on_table(sight: Sight, name: str) -> bool:
    thing = sight[name]
    bottom, highest = thing.solids.heights(thing.pose)
    return highest - bottom > _TALL and _top_under(sight, vector(thing.position)).name != FLOOR


def _hand_with(sight: Sight, name: str) -> str:
    side = sight.hand_on(name)
    if side is None:
        raise GiveUpError(f"the {name} is in no hand")
    return side


def _choose_yaw(sight: Sight, thing: Entity, usual: float) -> float:
    """Square to a block's faces, and with the open fingers clear of the neighbours."""
    turns = np.arange(-0.6, 0.81, 0.2).tolist()
    if not is_round(thing):
        nearest = math.remainder(level_yaw(thing) - usual, math.pi / 2)
        turns = [nearest, nearest - math.copysign(math.pi / 2, nearest)]
    others = [it for it in sight.entities.values() if it.is_free and it is not thing]

    def cost(turn: float) -> float:
        fingers = [thing.position + it * direction(usual + turn) for it in _FINGER_REACH]
        gaps = [other.distance_to(it) for other in others for it in fingers]
        return abs(wrap_angle(turn)) ** 2 - 25 * min([0.05, *gaps])

    return usual + min(turns, key=cost)


def _bring(robot: Robot, name: str, side: str, point: Array) -> None:
    """The held thing's underside to that point, and level."""
    thing, palm = Sight(robot)[name], robot.state.palms[side]
    axes, turn = thing.pose.rotation, np.eye(3)
    if thing.shape != "sphere":
        up = axes[:, np.abs(axes[2]).argmax()]
        turn = rotation_from_vector(np.cross(up * np.sign(up[2]), UP))
    half_height = float(np.abs(turn @ axes)[2] @ thing.size) / 2
    if thing.shape == "sphere":
        half_height = thing.size[2] / 2
    position = point + half_height * UP - turn @ (thing.position - palm.position)
    move(robot, {side: (position, turn @ palm.rotation)})


def _resting_point(thing: Entity) -> Array:
    """Under its middle: a tray's floor, or a block's top."""
    above = thing.position + UP
    return above - thing.solids.cast_ray(thing.pose, above, -UP) * UP


def _top_under(sight: Sight, point: Array) -> Entity:
    """The table's top, or the floor."""
    tops = (it for it in sight.entities.values() if it.name.endswith("_top") and it.part_of)
    under = (it for it in tops if it.outside_by(point) < 0 and it.position[2] < point[2])
    return next(under, sight[FLOOR])


def _support_of(sight: Sight, name: str) -> str | None:
    known = {it.contact_name for it in sight.entities.values()}
    return next((it for it in sight.state.objects[name].contacts if it in known), None)


def _is_in(sight: Sight, name: str, furniture: str) -> bool:
    return sight[furniture].outside_by(sight[name].position) < 0
