"""The actions of `control_msgs`, to and from the episode runner's own types."""

from typing import Any

from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory, GripperCommand
from trajectory_msgs.msg import JointTrajectoryPoint

from t09_sim.client.messages import nanoseconds, to_header
from t09_sim.control.motions.gripper import STALLED, gripper_position
from t09_sim.control.motions.trajectory import Tracking
from t09_sim.env.simulation import Simulation
from t09_sim.robot.controllers import Problem, require_few_points
from t09_sim.robot.joints import HAND
from t09_sim.robot.reports import Feedback, Status
from t09_sim.robot.requests import RejectedError


def read_trajectory_goal(goal: FollowJointTrajectory.Goal, now_ns: int) -> dict[str, Any]:
    """Raises RejectedError."""
    trajectory = goal.trajectory
    if goal.multi_dof_trajectory.points:
        raise RejectedError(Problem.INVALID_GOAL, "the base follows cmd_vel, and no trajectory")
    require_few_points(len(trajectory.points))
    if any(any(point.effort) for point in trajectory.points):
        raise RejectedError(Problem.INVALID_GOAL, "the joints take positions; leave efforts out")
    stamp = nanoseconds(trajectory.header.stamp)
    return {
        "joint_names": list(trajectory.joint_names),
        "start": (stamp - now_ns) / 1e9 if stamp else 0.0,
        "points": [_read_point(point) for point in trajectory.points],
        "path_tolerance": [[it.name, it.position, it.velocity] for it in goal.path_tolerance],
        "goal_tolerance": [[it.name, it.position, it.velocity] for it in goal.goal_tolerance],
        "goal_time_tolerance": nanoseconds(goal.goal_time_tolerance) / 1e9,
    }


def _read_point(point: JointTrajectoryPoint) -> dict[str, Any]:
    keys = ("positions", "velocities", "accelerations")
    values = {key: list(getattr(point, key)) for key in keys}
    return {"time": nanoseconds(point.time_from_start) / 1e9, **values}


def describe_tracking(
    tracking: Tracking, names: list[str], time_ns: int
) -> FollowJointTrajectory.Feedback:
    seconds, rest = divmod(round(tracking.time * 1e9), 10**9)
    states = {"desired": tracking.desired, "actual": tracking.actual}
    states["error"] = tracking.desired - tracking.actual
    points = {
        name: JointTrajectoryPoint(
            positions=positions.tolist(),
            velocities=velocities.tolist(),
            time_from_start=Duration(sec=seconds, nanosec=rest),
        )
        for name, (positions, velocities) in states.items()
    }
    return FollowJointTrajectory.Feedback(
        header=to_header(time_ns, ""), joint_names=names, **points
    )


def make_trajectory_result(ending: Feedback) -> FollowJointTrajectory.Result:
    kind = FollowJointTrajectory.Result
    is_sound = ending.status in (Status.OK, Status.CANCELED)
    code = kind.SUCCESSFUL if is_sound else getattr(kind, ending.reason.upper())
    return kind(error_code=code, error_string=ending.message)


def describe_gripper(simulation: Simulation, side: str) -> dict[str, float]:
    """The effort is the largest torque of a finger's drive."""
    effort = float(abs(simulation.truth.efforts[HAND[side]]).max())
    return {"position": gripper_position(simulation.controller, side), "effort": effort}


def make_gripper_result(ending: Feedback, state: dict[str, float]) -> GripperCommand.Result:
    is_stalled = ending.reason == STALLED
    reached = ending.ok and not is_stalled
    return GripperCommand.Result(**state, stalled=is_stalled, reached_goal=reached)
