"""One step of whole-body inverse kinematics, as a quadratic program."""

# Not mink: for the same tasks and limits it takes 320 us a step, and this takes 180.

from collections.abc import Iterator
from dataclasses import dataclass

import daqp
import numpy as np

from t09_sim.common.geometry import Array, Pose, rotation_z, vector, wrap_angle
from t09_sim.robot.joints import ARM, ARMS, BODY, FOOT_LINK, LOWER_BODY, PALM_LINK, WAIST
from t09_sim.robot.kinematics import Kinematics, pose_error

CLEARANCE = 0.014  # m, between an arm's capsules and the rest of the robot

# Weights: feet and balance outrank a palm, and a palm outranks the posture.
_FOOT_WEIGHTS = vector([1000] * 3 + [300] * 3)
_BALANCE_WEIGHTS = vector([600, 600, 25])  # centre of mass, heading
_PALM_WEIGHTS = vector([120] * 3 + [20] * 3)
_FREE_PALM_WEIGHTS = vector([120] * 3 + [0] * 3)
_IDLE_SHARE = 0.15
_POSTURE_WEIGHTS = np.ones(BODY.stop)
_POSTURE_WEIGHTS[LOWER_BODY], _POSTURE_WEIGHTS[WAIST] = 6.0, 4.5
_NO_ROOT = np.zeros(6)
_DAMPING = np.concatenate([_NO_ROOT + 1e-3, _POSTURE_WEIGHTS**2])
_DAMPING_MATRIX, _ROOT_CHANGE = np.diag(_DAMPING), _NO_ROOT + 0.1
_WATCHED_GAP = 0.025
_BACKWARD_TILT, _SIDE_TILT, _WATCHED_TILT = np.sin(np.radians([10, 20, 6]))
_MAX_CHANGE = np.full(BODY.stop, 0.03)  # rad in one action step
_MAX_CHANGE[ARMS] = 0.1


@dataclass(frozen=True)
class PalmGoal:
    """Where a palm should be, in the world frame."""

    pose: Pose
    leads: bool = False  # the body leans to help; otherwise the arm alone does what it can
    free: bool = False  # position only


@dataclass(frozen=True, eq=False)
class Balance:
    """Where the feet and the centre of mass should be, m, and the heading, rad, in the world."""

    feet: dict[str, Pose]
    center_of_mass: Array  # x, y
    heading: float


@dataclass(frozen=True, eq=False)
class BodyGoal:
    """All that one step of IK has to serve, or to keep within."""

    balance: Balance | None  # None moves the arms alone
    palms: dict[str, PalmGoal]
    posture_change: Array  # what the body's joints should do where nothing else decides
    lower: Array  # joint bounds
    upper: Array
    clearance: float = CLEARANCE
    looks_up: float = 0.0  # rad by which the torso may tilt further, any way


def solve_step(plan: Kinematics, goal: BodyGoal) -> Array:
    """The change of configuration that best serves the goal. No change is always feasible."""
    jacobians, errors, weights = zip(*_list_tasks(plan, goal), strict=True)
    moving = slice(0 if goal.balance else 6 + ARMS.start, None)
    weight = np.concatenate(weights)
    matrix = weight[:, None] * np.concatenate(jacobians)[:, moving]
    hessian = matrix.T @ matrix
    hessian += _DAMPING_MATRIX[moving, moving]
    pull = _DAMPING * np.concatenate([_NO_ROOT, goal.posture_change])
    gradient = -(weight * np.concatenate(errors)) @ matrix - pull[moving]

    joints = plan.joint_positions[BODY]
    up = np.minimum(np.maximum(goal.upper - joints, 0), _MAX_CHANGE)
    down = np.maximum(np.minimum(goal.lower - joints, 0), -_MAX_CHANGE)
    gaps, widening = plan.clearances(within=goal.clearance + _WATCHED_GAP)
    if goal.balance:
        # The waist is the one joint that a lean can overload. These reserves count as gaps too.
        reserves, rows = zip(
            plan.waist_reserve(), *_list_tilt_reserves(plan, goal.looks_up), strict=True
        )
        gaps = np.concatenate([gaps, goal.clearance + vector(reserves)])
        widening = np.concatenate([widening, rows])
    widening = np.ascontiguousarray(widening[:, moving])
    upper = np.concatenate([_ROOT_CHANGE, up, gaps + np.inf])[moving]
    # Close at most half of a gap in one step, and get out of one that is already too narrow.
    for way_out in (0.002 if goal.balance else 0.02, 0.0):
        closing = np.minimum(0.5 * (goal.clearance - gaps), way_out)
        lower = np.concatenate([-_ROOT_CHANGE, down, closing])[moving]
        solution, _, status, _ = daqp.solve(hessian, gradient, widening, upper, lower)
        if status > 0:
            return np.concatenate([np.zeros(moving.start), solution])
    return np.zeros(len(_DAMPING))


def _list_tilt_reserves(plan: Kinematics, looks_up: float) -> Iterator[tuple[float, Array]]:
    """Where the body is near a limit of its tilt: how much is left, and the Jacobian of that."""
    forwards, left, _ = rotation_z(plan.pelvis.yaw).T
    limits = (-forwards, _BACKWARD_TILT), (left, _SIDE_TILT), (-left, _SIDE_TILT)
    for link, extra in (("pelvis", 0.0), ("torso_link", looks_up)):
        pose = plan.pose(link)
        up = pose.rotation[:, 2]
        for towards, most in limits:
            reserve = most + extra - float(up @ towards)
            if reserve < _WATCHED_TILT:
                yield reserve, np.cross(towards, up) @ plan.jacobian(link, pose.position)[3:]


def _list_tasks(plan: Kinematics, goal: BodyGoal) -> Iterator[tuple[Array, Array, Array]]:
    """Each task's Jacobian, error and weights."""
    if balance := goal.balance:
        for side, foot in balance.feet.items():
            pose = plan.pose(FOOT_LINK[side])
            yield (
                plan.jacobian(FOOT_LINK[side], pose.position),
                pose_error(foot, pose),
                _FOOT_WEIGHTS,
            )
        jacobian, error = plan.center_of_mass_jacobian(), np.empty(3)
        error[:2] = balance.center_of_mass - plan.center_of_mass[:2]
        # The height of the centre of mass is free, so the heading takes its row.
        jacobian[2], error[2] = 0, wrap_angle(balance.heading - plan.pelvis.yaw)
        jacobian[2, 3:6] = plan.pelvis.rotation[2]
        yield jacobian, error, _BALANCE_WEIGHTS
    for side, palm in goal.palms.items():
        pose = plan.pose(PALM_LINK[side])
        jacobian = plan.jacobian(PALM_LINK[side], pose.position)
        weights = _FREE_PALM_WEIGHTS if palm.free else _PALM_WEIGHTS
        if not palm.leads:
            jacobian[:, : 6 + ARM[side].start] = 0
            weights = _IDLE_SHARE * weights
        yield jacobian, pose_error(palm.pose, pose), weights
