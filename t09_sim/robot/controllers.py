"""The controllers that ros2_control would have, and the checks of their goals."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import auto
from typing import Any

import numpy as np

from t09_sim.common.errors import describe_unknown
from t09_sim.common.geometry import Array, vector
from t09_sim.common.words import Word
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import ARM, JOINT_NAMES, SIDES, UPPER_BODY
from t09_sim.robot.limits import LONGEST_TRAJECTORY, MOST_POINTS
from t09_sim.robot.requests import RejectedError

TRAJECTORY_CONTROLLERS = {
    **{f"{side}_arm_controller": JOINT_NAMES[ARM[side]] for side in SIDES},
    "upper_body_controller": JOINT_NAMES[UPPER_BODY],
}
GRIPPER_CONTROLLERS = {f"{side}_hand_controller": side for side in SIDES}
# Far past what a joint can do. Between points with more, a spline would overflow.
_LARGEST = {"positions": np.inf, "velocities": 100.0, "accelerations": 10_000.0}
_PATH_TOLERANCE, _GOAL_TOLERANCE = (np.inf, np.inf), (0.03, 0.2)  # rad and rad/s
_GOAL_TIME = 0.4  # s; MoveIt gives up after 0.5
_ROUNDING = 1e-3  # rad by which an angle may be past its limit


class Problem(Word):
    """Why a trajectory fails, as `control_msgs/FollowJointTrajectory` names its codes."""

    INVALID_GOAL = auto()
    INVALID_JOINTS = auto()
    OLD_HEADER_TIMESTAMP = auto()
    PATH_TOLERANCE_VIOLATED = auto()
    GOAL_TOLERANCE_VIOLATED = auto()


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Times are seconds from now. A tolerance has a row for positions and one for velocities."""

    joints: list[int]  # places in `JOINT_NAMES`
    start: float
    times: Array
    points: list[Array]  # each has a row for positions, and perhaps for their derivatives
    path_tolerance: Array
    goal_tolerance: Array
    goal_time: float


def require_few_points(count: int) -> None:
    if not 0 < count <= MOST_POINTS:
        raise _invalid(f"a trajectory needs 1 to {MOST_POINTS} points, and this has {count}")


def check_trajectory(
    controller: str, goal: Mapping[str, Any], robot: RobotDescription
) -> Trajectory:
    """`goal` is as `inputs.jsonl` has it. Raises RejectedError, whose reason is a `Problem`."""
    names = goal["joint_names"]
    _check_names(names, controller)
    require_few_points(len(goal["points"]))
    joints = [JOINT_NAMES.index(name) for name in names]
    points = [_read_point(point, index, names) for index, point in enumerate(goal["points"])]
    angles, lower, upper = (
        vector([it[0] for it in points]),
        robot.lower[joints],
        robot.upper[joints],
    )
    for index, joint in np.argwhere((angles < lower - _ROUNDING) | (angles > upper + _ROUNDING)):
        raise _invalid(
            f"point {index} has {names[joint]} at {angles[index, joint]:.4g} rad, outside its "
            f"limits of {lower[joint]:.4g} to {upper[joint]:.4g}"
        )
    start, goal_time = goal.get("start", 0.0), goal.get("goal_time_tolerance", 0.0)
    return Trajectory(
        joints=joints,
        start=start,
        times=_read_times(start, vector([point["time"] for point in goal["points"]])),
        points=points,
        path_tolerance=_read_tolerance(goal, "path_tolerance", _PATH_TOLERANCE),
        goal_tolerance=_read_tolerance(goal, "goal_tolerance", _GOAL_TOLERANCE),
        goal_time=LONGEST_TRAJECTORY if goal_time < 0 else goal_time or _GOAL_TIME,
    )


def check_gripper_goal(goal: Mapping[str, Any]) -> float:
    if not np.isfinite(goal["position"]):
        raise _invalid(f"the position must be finite, not {goal['position']}")
    return float(goal["position"])


def _invalid(message: str) -> RejectedError:
    return RejectedError(Problem.INVALID_GOAL, message)


def _check_names(names: list[str], controller: str) -> None:
    own = TRAJECTORY_CONTROLLERS[controller]
    if not names:
        raise RejectedError(Problem.INVALID_JOINTS, "the trajectory names no joint")
    for name, count in Counter(names).items():
        if name not in own:
            unknown = describe_unknown("joint", name, own)
            raise RejectedError(Problem.INVALID_JOINTS, f"{controller}: {unknown}")
        if count > 1:
            raise RejectedError(Problem.INVALID_JOINTS, f"{name} is named twice")


def _read_point(point: Mapping[str, Any], index: int, names: list[str]) -> Array:
    rows: list[list[float]] = []
    for key, largest in _LARGEST.items():
        values = point.get(key, [])
        if len(values) != len(names) and (values or not rows):
            raise _invalid(f"point {index} has {len(values)} {key} for {len(names)} joints")
        if not np.isfinite(values).all():
            raise _invalid(f"the {key} of point {index} are not all finite")
        if max(map(abs, values), default=0) > largest:
            raise _invalid(f"the {key} of point {index} are past the limit of {largest:g}")
        rows.append(values)
    given = rows.index([]) if [] in rows else len(rows)  # accelerations need velocities
    return vector(rows[:given])


def _read_times(start: float, from_start: Array) -> Array:
    if from_start[0] < 0:
        raise _invalid("the first point has a negative time_from_start")
    for index in np.flatnonzero(np.diff(from_start) <= 0):
        raise _invalid(f"the time_from_start of point {index + 1} is not after that of {index}")
    end, cure = start + from_start[-1], "Stamp it with 0, or with the time of /clock (use_sim_time)"
    if end < 0:
        message = f"the trajectory ended {-end:.3g} s ago. {cure}"
        raise RejectedError(Problem.OLD_HEADER_TIMESTAMP, message)
    if end > LONGEST_TRAJECTORY:
        hint = f". {cure}" if start > LONGEST_TRAJECTORY else ""
        raise _invalid(f"it ends in {end:.4g} s, and the limit is {LONGEST_TRAJECTORY:g}{hint}")
    return start + from_start


def _read_tolerance(goal: Mapping[str, Any], key: str, usual: tuple[float, float]) -> Array:
    """In a goal, 0 leaves the usual one, and -1 asks for none."""
    names = goal["joint_names"]
    tolerance = np.tile(vector(usual)[:, None], len(names))
    for name, *values in goal.get(key, []):
        if name not in names:
            raise RejectedError(
                Problem.INVALID_JOINTS, f"{key}: {describe_unknown('joint', name, names)}"
            )
        for row, value in enumerate(values):
            if not (0 <= value < np.inf or value == -1):
                raise _invalid(
                    f"{key} of {name} must be finite and 0 or more, or -1, not {value:g}"
                )
            if value:
                tolerance[row, names.index(name)] = np.inf if value == -1 else value
    return tolerance
