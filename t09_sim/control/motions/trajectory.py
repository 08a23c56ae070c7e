"""Follows a joint trajectory with arms and waist, whatever the legs are doing."""

from collections import deque
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array, vector
from t09_sim.control.controller import Controller
from t09_sim.control.motions.contact import BACK_OFF_CHANGE, LimbWatch
from t09_sim.control.splines import interpolate
from t09_sim.robot.controllers import Problem, Trajectory
from t09_sim.robot.joints import ARM, JOINT_NAMES, SIDES, WAIST
from t09_sim.robot.reports import Feedback, Status

# What a joint is asked for at the most, rad/s and rad/s^2: more would throw the robot over.
_TOP_SPEED, _TOP_ACCELERATION = np.full(len(JOINT_NAMES), 3.0), np.full(len(JOINT_NAMES), 25.0)
_TOP_SPEED[WAIST], _TOP_ACCELERATION[WAIST] = 1.0, 6.0
_BACK_OFF_STEPS = 10
_INSTANT = 1e-6  # s
_LENT = "a walk has the waist's roll and pitch, and limits its yaw; they follow once it stands"
_UNITS = ("rad", "rad/s")


@dataclass(frozen=True, eq=False)
class Tracking:
    """Positions and velocities, as two rows, in the order of the trajectory's joints."""

    time: float  # s from the trajectory's start
    desired: Array
    actual: Array


def follow_trajectory(
    robot: Controller, trajectory: Trajectory
) -> Generator[Tracking, None, Feedback]:
    """A failure's reason is a `Problem`. However it ends, the joints then stay where they are."""
    joints = trajectory.joints
    robot.pin(joints)
    times, points = _from_here(robot, trajectory)
    watch, trail = LimbWatch(robot, _list_moved_parts(joints)), deque[Array](maxlen=_BACK_OFF_STEPS)
    step = 0
    while True:
        time, body = round(step * robot.step_time, 9), robot.sensed.body
        actual = vector([body.joint_positions[joints], body.joint_velocities[joints]])
        now = Tracking(time - trajectory.start, interpolate(times, points, time), actual)
        if cause := watch.check():
            yield from _back_off(robot, joints, trail, watch, now)
            return Feedback(Status.BLOCKED, Problem.PATH_TOLERANCE_VIOLATED, cause)
        is_walking = robot.stance is None or not robot.stance.is_centered
        is_lent = robot.pins.lent_to_walk[joints] & is_walking
        if ending := _judge(trajectory, now, time - times[-1], is_lent):
            return ending
        trail.append(robot.pins.angles[joints])
        step += 1
        _move_towards(robot, joints, interpolate(times, points, step * robot.step_time)[0], now)
        yield now


def _from_here(robot: Controller, trajectory: Trajectory) -> tuple[Array, list[Array]]:
    """With the present state as its first point. It rests until a start that is still to come."""
    pins, joints, times = robot.pins, trajectory.joints, trajectory.times
    here = vector([pins.angles[joints], pins.speeds[joints], np.zeros(len(joints))])
    begin = max(0.0, min(trajectory.start, times[0] - _INSTANT))
    if begin:
        here[1] = 0
    ahead = int(np.searchsorted(times, begin, side="right"))
    if ahead == len(times):  # it should be there at once
        return times[-1:], trajectory.points[-1:]
    return vector([begin, *times[ahead:]]), [here, *trajectory.points[ahead:]]


def _list_moved_parts(joints: list[int]) -> list[int]:
    if any(WAIST.start <= joint < WAIST.stop for joint in joints):
        return [0, 1, 2]
    arms = (range(len(JOINT_NAMES))[ARM[side]] for side in SIDES)
    return [part for part, arm in enumerate(arms) if set(arm) & set(joints)]


def _judge(
    trajectory: Trajectory, now: Tracking, overtime: float, is_lent: NDArray[np.bool_]
) -> Feedback | None:
    """`is_lent` are the joints that the walking policy has."""
    is_on_the_way = overtime < 0
    tolerance = trajectory.path_tolerance if is_on_the_way else trajectory.goal_tolerance
    error = np.abs(now.desired - now.actual) * ~is_lent
    row, column = np.unravel_index((error / tolerance).argmax(), error.shape)
    if error[row, column] <= tolerance[row, column] or now.time < 0:
        arrived = Feedback(Status.OK, message=_LENT if is_lent.any() else "")
        return None if is_on_the_way else arrived
    if not is_on_the_way and overtime < trajectory.goal_time:
        return None
    return Feedback(
        Status.UNREACHABLE,
        Problem.PATH_TOLERANCE_VIOLATED if is_on_the_way else Problem.GOAL_TOLERANCE_VIOLATED,
        f"{JOINT_NAMES[trajectory.joints[column]]} is {error[row, column]:.3g} {_UNITS[row]} off "
        f"after {now.time:.2f} s, and its tolerance is {tolerance[row, column]:g}",
    )


def _move_towards(robot: Controller, joints: list[int], wanted: Array, now: Tracking) -> None:
    """Exactly to what is `wanted`, if the limits allow; and otherwise so as not to overshoot."""
    pins, time, description = robot.pins, robot.step_time, robot.description
    most_change, angles = _TOP_ACCELERATION[joints] * time, pins.angles[joints]
    before, wanted = (
        it.clip(description.lower[joints], description.upper[joints])
        for it in (now.desired[0], wanted)
    )
    behind = before - angles
    catching_up = np.minimum(
        np.abs(behind) / time, np.sqrt(_TOP_ACCELERATION[joints] * np.abs(behind))
    )
    speeds = (wanted - before) / time + np.sign(behind) * catching_up
    speeds = speeds.clip(pins.speeds[joints] - most_change, pins.speeds[joints] + most_change)
    pins.speeds[joints] = speeds.clip(-_TOP_SPEED[joints], _TOP_SPEED[joints])
    moved = angles + pins.speeds[joints] * time
    pins.angles[joints] = moved.clip(description.lower[joints], description.upper[joints])


def _back_off(
    robot: Controller, joints: list[int], trail: deque[Array], watch: LimbWatch, now: Tracking
) -> Generator[Tracking, None, None]:
    """The way that it came, until the contact is gone."""
    for _ in range(_BACK_OFF_STEPS):
        if not trail or not watch.is_touching:
            return
        way = trail[-1] - robot.pins.angles[joints]
        share = min(1.0, 4 * BACK_OFF_CHANGE / max(np.abs(way).max(), 1e-9))
        robot.pins.angles[joints] += share * way
        if share == 1:
            trail.pop()
        yield now
