"""What takes both hands: a box to carry, and a cart to push."""

import math

import numpy as np

from t09_sim.common.geometry import Array, rotation_z, vector, wrap_angle
from t09_sim.robot.joints import SIDES
from t09_sim.robot.setpoints import PALM, VELOCITY
from t09_sim.tasks.skills.basics import (
    UP,
    GiveUpError,
    Robot,
    Sight,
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
_FISTS_AHEAD, _FIST_ASIDE = 0.41, 0.23  # m from the ankles
_GRIP_BEHIND = 0.38  # m from a cart's middle
_PUSHING_SPEED, _MOST_LEAD = 0.14, 0.25  # m/s, and rad off the cart's heading
_RUN_ON = 0.12  # m
_CHUNK, _MOST_CHUNKS = 5, 200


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
    held = robot.state.as_setpoint()
    setpoint = held.copy()
    for _ in range(_MOST_CHUNKS):
        sight, here = Sight(robot), robot.state.footprint
        cart = sight[name]
        to_go, off_axis, _ = sight[mark].pose.to_local(cart.position) * [-1, 1, 0]
        if to_go < _RUN_ON:
            break
        # Back to the mark's axis; but near the mark, a turn would do more harm than good.
        slant = np.clip(-off_axis, -0.3, 0.3) * min(to_go, 1)
        off_course = wrap_angle(sight[mark].yaw + slant - cart.yaw)
        lead = np.clip(2 * off_course, -_MOST_LEAD, _MOST_LEAD)  # the fist that leads turns it
        aside = here.to_local(cart.position - _GRIP_BEHIND * direction(cart.yaw))[1]
        lead += 0.5 * aside  # a cart whose grip swings out faster than the legs follow would spin
        turn = wrap_angle(cart.yaw - here.yaw)
        # The fists follow the grip at once, and the legs as quickly as they can.
        for side in SIDES:
            ahead = mirror(side) * _FIST_ASIDE * np.clip(turn + lead, -0.4, 0.4)
            offset = vector([ahead, np.clip(aside, -0.08, 0.08)])
            setpoint[PALM[side]][:2] = held[PALM[side]][:2] + offset
        setpoint[VELOCITY] = (
            _PUSHING_SPEED,
            np.clip(1.5 * aside, -0.15, 0.15),
            np.clip(1.5 * turn + lead, -0.5, 0.5),
        )
        checked(robot.step([setpoint] * _CHUNK))
    setpoint[VELOCITY] = 0
    checked(robot.step([setpoint] * 40))
    step_back(robot, 0.25)
