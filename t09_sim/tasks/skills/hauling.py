"""What takes both hands: a box to carry, and a cart to push."""

import math

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.robot.joints import SIDES
from t09_sim.tasks.skills.basics import (
    UP,
    GiveUpError,
    Robot,
    Sight,
    bearing,
    checked,
    direction,
    grip,
    hold_hands_at,
    mirror,
    move,
    step_back,
)
from t09_sim.tasks.skills.stands import Stand, stand_at_top
from t09_sim.tasks.skills.walking import walk_to

_FIST = vector([0.085, 0.072, 0])  # the inner face of the right fist, in its palm's frame
_SQUEEZE, _CLEAR = 0.035, 0.05  # m by which each fist aims into the box, or stays off it
_CARRIED_AT = 0.33  # m ahead
_FISTS_AHEAD, _STRETCH = 0.41, 0.8  # m to the knuckles, and m that are pushed before aiming again


def carry(robot: Robot, name: str, to: str, mark: str) -> None:
    """Take a box in both fists from the table on which it stands, to a mark on the table `to`."""
    sight = Sight(robot)
    box, at = sight[name], vector(sight[mark].surface)
    table = sight[sight.state.objects[name].contacts[0]]
    center, half_width = vector(box.position), box.size[1] / 2
    for side in SIDES:
        grip(robot, side, 1)
    hold_hands_at(robot, 0.12, half_width + 0.15, center[2] + 0.04)
    stand = stand_at_top(robot, table, center, ("right",))
    heading = stand.heading + math.remainder(box.yaw - stand.heading, math.pi / 2)
    Stand(heading, "right", stand.ahead, 0).take(robot, center, slack=0.04)

    def hold(center: Array, heading: float, squeeze: float) -> None:
        axes = rotation_z(heading)
        offset = _FIST + vector([0, half_width - squeeze, 0])
        poses = {it: (center - axes @ (offset * [1, mirror(it), 1]), axes) for it in SIDES}
        move(robot, poses)

    center = vector(Sight(robot)[name].position)
    height = max(center[2], at[2] + box.size[2] / 2) + 0.08
    hold(center, heading, -_CLEAR)
    hold(center, heading, _SQUEEZE)
    hold(center + 0.08 * UP, heading, _SQUEEZE)
    here = robot.state.footprint
    hold(here.apply((_CARRIED_AT, 0, height)), here.yaw, _SQUEEZE)

    stand = stand_at_top(robot, Sight(robot)[to], at, ("right",))
    Stand(stand.heading, "right", stand.ahead, 0).take(robot, at)
    sight, palms = Sight(robot), robot.state.palms
    if not sight.hand_on(name):
        raise GiveUpError(f"the {name} was lost on the way")
    fists = np.mean([palms[it].apply(_FIST * [1, mirror(it), 1]) for it in SIDES], axis=0)
    slipped = fists - sight[name].position
    center = at + box.size[2] / 2 * UP + slipped
    hold(center + 0.06 * UP, stand.heading, _SQUEEZE)
    hold(center, stand.heading, _SQUEEZE)
    hold(center, stand.heading, -_CLEAR)


def push_into(robot: Robot, name: str, mark: str, tolerance: float = 0.07) -> None:
    """Push a cart by its grip, until its middle is that near the mark's."""
    for side in SIDES:
        grip(robot, side, 1)
    checked(robot.reach({"position": (0.27, 0.23, 0.87)}, {"position": (0.27, -0.23, 0.87)}))
    for _ in range(10):
        sight = Sight(robot)
        cart, goal = sight[name], vector(sight[mark].position)
        way = (goal - cart.position) * [1, 1, 0]
        if norm(way) < tolerance or way @ direction(cart.yaw) < 0.03:
            break
        behind = cart.size[0] / 2 + _FISTS_AHEAD
        start = (cart.position - behind * direction(cart.yaw)) * [1, 1, 0]
        if norm(start - robot.state.footprint.position) > 0.2:
            walk_to(robot, start - 0.1 * direction(cart.yaw), cart.yaw)
        turn = float(np.clip(wrap_angle(bearing(goal - start) - cart.yaw), -0.3, 0.3))
        stretch = min(norm(way), _STRETCH)
        end = (
            goal
            if norm(way) <= _STRETCH
            else start + (behind + stretch) * direction(cart.yaw + turn)
        )
        checked(robot.go_to(*(end - behind * direction(cart.yaw + turn))[:2], cart.yaw + turn))
    step_back(robot, 0.2)
