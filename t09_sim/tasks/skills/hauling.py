"""What takes both hands: a box to carry, and a cart to push."""

import math

import numpy as np

from t09_sim.common.geometry import Array, rotation_z, vector, wrap_angle
from t09_sim.robot.joints import SIDES
from t09_sim.robot.setpoints import VELOCITY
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
_FISTS_AHEAD, _GRIP_BEHIND = 0.41, 0.3  # m from the ankles, and from a cart's middle
_PUSHING_SPEED, _MOST_LEAD = 0.2, 0.25  # m/s, and rad off the cart's heading
_AIM_BEYOND, _RUN_ON = 0.3, 0.08  # m
_CHUNK, _MOST_CHUNKS = 5, 150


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


def push_into(robot: Robot, name: str, mark: str) -> None:
    """Push a cart by its grip onto the middle of a mark. It steers all the way, by setpoints."""
    for side in SIDES:
        grip(robot, side, 1)
    checked(robot.reach({"position": (0.27, 0.23, 0.87)}, {"position": (0.27, -0.23, 0.87)}))
    cart = Sight(robot)[name]
    behind = _FISTS_AHEAD - next(it.position[0] for it in cart.parts if it.name == "grip")
    walk_to(robot, cart.position - (behind + 0.1) * direction(cart.yaw), cart.yaw)
    setpoint = robot.state.as_setpoint()
    for _ in range(_MOST_CHUNKS):
        sight, here = Sight(robot), robot.state.footprint
        cart = sight[name]
        way = (vector(sight[mark].position) - cart.position) * [1, 1, 0]
        if way @ direction(cart.yaw) < _RUN_ON:
            break
        # The fist that leads turns the cart. Near the mark, a turn would do more harm than good.
        aim = way + _AIM_BEYOND * direction(sight[mark].yaw)
        lead = np.clip(wrap_angle(bearing(aim) - cart.yaw), -_MOST_LEAD, _MOST_LEAD)
        aside = here.to_local(cart.position - _GRIP_BEHIND * direction(cart.yaw))[1] - 0.2 * lead
        turn = wrap_angle(cart.yaw + lead - here.yaw)
        setpoint[VELOCITY] = (
            _PUSHING_SPEED,
            np.clip(aside, -0.15, 0.15),
            np.clip(1.5 * turn, -0.5, 0.5),
        )
        checked(robot.step([setpoint] * _CHUNK))
    setpoint[VELOCITY] = 0
    checked(robot.step([setpoint] * 40))
    step_back(robot, 0.25)
