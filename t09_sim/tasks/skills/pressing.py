"""Pressing a button, in a way that can be learned from.

Each setpoint follows from where the button is as the robot sees it, and from where its fist is.
There is no plan, no phase and no clock, so the same view always leads to the same setpoint.
"""

import numpy as np

from t09_sim.common.geometry import Array, norm, smoothstep, vector, wrap_angle
from t09_sim.robot.reports import RobotState
from t09_sim.robot.setpoints import CLOSURE, PALM, SETPOINT_NAMES, VELOCITY
from t09_sim.scene.entities import Entity
from t09_sim.tasks.skills.basics import KNUCKLES, UP, Robot, Sight, bearing, checked, shift

_AHEAD, _ASIDE = 0.5, 0.17  # m from the feet to the button, once the robot stands right
_TOLERANCE = vector([0.07, 0.09, 0.18])  # m and rad, within which the arm can do the rest
_GAIN, _TOP_SPEED = 1.3, vector([0.35, 0.22, 0.6])
_CLEAR, _PUSHED = -0.07, 0.04  # m that the knuckles go beyond the button's face
_IN_LINE = 0.025, 0.055  # m off the button's axis: from where the fist pushes fully, and not at all
_CARRIED, _STRETCHED = 0.26, 0.55  # m ahead, for the palm
_ACROSS = (-0.34, -0.06)  # m to the left, for the palm
_LEFT_PALM = (0.2, 0.22, 0.84, 1, 0, 0, 0)
_PRESSED, _STEPS = 0.012, 3  # m; and for each look


def press(robot: Robot, name: str, *, lets_go: bool = True) -> None:
    """A button, with the right fist. It walks straight there, and the left hand keeps its load."""
    sight = Sight(robot)
    joint, is_laden = sight.scene[name].joint, "left" in sight.busy_hands
    assert joint
    depth = min(_PRESSED, 0.6 * joint.limits[1]) if joint.limits else _PRESSED
    while (truth := robot.truth()).state.joints[name].position < depth:
        state = robot.state
        setpoint = choose_setpoint(state, truth.scene[name])
        if is_laden:
            setpoint[CLOSURE["left"]] = state.closures["left"]
            setpoint[PALM["left"]][3:] = state.as_setpoint()[PALM["left"]][3:]
        checked(robot.step([setpoint] * _STEPS))
    if lets_go:
        shift(robot, "right", _CLEAR * sight[name].pose.rotation @ joint.direction)


def choose_setpoint(state: RobotState, button: Entity) -> Array:
    assert button.joint and state.footprint
    footprint, inwards = state.footprint, button.pose.rotation @ button.joint.direction
    face = footprint.to_local(button.position - button.size[0] / 2 * inwards + 0.01 * UP)
    inwards = inwards @ footprint.rotation
    stand = face - _AHEAD * inwards + _ASIDE * np.cross(UP, inwards)
    way = vector([*stand[:2], wrap_angle(bearing(inwards))])
    walks = smoothstep((np.abs(way / _TOLERANCE).max() - 0.7) / 0.6)

    miss = footprint.to_local(state.palms["right"].apply(KNUCKLES)) - face
    off_axis = norm(miss - (miss @ inwards) * inwards)
    pushes = (1 - walks) * smoothstep((_IN_LINE[1] - off_axis) / (_IN_LINE[1] - _IN_LINE[0]))
    palm = face + (_CLEAR + pushes * (_PUSHED - _CLEAR)) * inwards - KNUCKLES
    palm[0] = min(palm[0], _STRETCHED - walks * (_STRETCHED - _CARRIED))
    palm[1] = np.clip(palm[1], *_ACROSS)

    setpoint = np.zeros(len(SETPOINT_NAMES))
    setpoint[VELOCITY] = walks * (_GAIN * way).clip(-_TOP_SPEED, _TOP_SPEED)
    setpoint[PALM["left"]], setpoint[PALM["right"]] = _LEFT_PALM, (*palm, 1, 0, 0, 0)
    setpoint[CLOSURE["right"]] = 1
    return setpoint
