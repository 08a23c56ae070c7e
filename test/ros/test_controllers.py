"""The trajectory and gripper actions, as a client of ros2_control uses them."""

import math

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from support.controller_clients import Controllers, gripper_goal, trajectory_goal
from support.live_graph import live_graph
from support.processes import ROOT, read_json, t09, wait_for
from support.shelf_task import SHELF
from support.trajectories import RAISED, RIGHT
from t09_sim.robot.controllers import TRAJECTORY_CONTROLLERS

pytestmark = pytest.mark.slow
NAMES, CODES = TRAJECTORY_CONTROLLERS[RIGHT], FollowJointTrajectory.Result
TASK = f"{ROOT}/test/support/shelf_task.py:ReachIntoShelf"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with live_graph(tmp_path_factory.mktemp("controllers"), task=TASK) as running:
        running.controllers = Controllers(running.public)
        yield running


def test_ompl_plans_into_a_shelf_from_our_urdf_and_srdf(graph):
    from support.shelf_planner import ArmPlanner, timed  # Isaac Lab's environment has no OMPL

    urdf = graph.public.collect(String, "robot_description")
    joints = graph.public.collect(JointState, "joint_states")
    graph.public.until(lambda: urdf and joints)
    pelvis = graph.robot.state.pelvis
    boxes = [(pelvis.to_local(np.add(SHELF.position, it.position)), it.size) for it in SHELF.parts]
    srdf = (ROOT / "config/g1.srdf").read_text()
    planner = ArmPlanner(urdf[-1].data, srdf, "right_arm", joints[-1], boxes)
    above_board = [0.33, -0.2, 1.08]
    goal = planner.angles_for(pelvis.to_local(np.array(above_board)))
    assert planner.is_free(planner.start) and planner.is_free(goal)
    assert not all(map(planner.is_free, np.linspace(planner.start, goal, 50)))

    handle = graph.controllers.send(trajectory_goal(planner.names, *timed(planner.plan(goal))))
    graph.public.until(lambda: len(graph.controllers.feedback) > 20)  # it ends with the result
    outcome = graph.controllers.outcome(handle)
    assert (outcome.status, outcome.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
    worst = np.abs([it.error.positions for it in graph.controllers.feedback]).max()
    print(f"The largest error: {worst:.4f} rad")
    assert worst < 0.03
    graph.robot.finish()
    assert graph.robot.state.palms["right"].position == pytest.approx(above_board, abs=0.02)
    assert graph.final_score().success  # so it touched nothing
    wait_for((graph.out / "events.json").exists)
    assert read_json(graph.out / "result.json")["control"] == ["trajectory"]
    assert t09("replay", graph.out, "--task", TASK).stdout.startswith("reproduced")


def test_bad_goals_get_their_codes_and_take_no_step(graph):
    graph.reset()
    goals = [
        trajectory_goal(["elbow"], [1], [[0]]),
        trajectory_goal(NAMES[:1], [1], [[math.nan]]),
        trajectory_goal(NAMES[:1], [2, 1], [[0], [0]]),
        trajectory_goal(NAMES[:1], [0.1], [[0]]),
    ]
    goals[-1].trajectory.header.stamp.nanosec = 1
    outcomes = [graph.controllers.run(goal) for goal in goals]
    assert [it.result.error_code for it in outcomes] == [
        CODES.INVALID_JOINTS,
        CODES.INVALID_GOAL,
        CODES.INVALID_GOAL,
        CODES.OLD_HEADER_TIMESTAMP,
    ]
    assert {it.status for it in outcomes} == {GoalStatus.STATUS_ABORTED}
    assert graph.robot.base(duration=0).ok and graph.robot.state.budget.steps_used < 20


def test_a_board_in_the_way_stops_it(graph):
    graph.reset()
    result = graph.controllers.run(trajectory_goal(NAMES, [2], [RAISED])).result
    assert result.error_code == CODES.PATH_TOLERANCE_VIOLATED and "shelf" in result.error_string


def test_cancel_replacement_and_a_command_meanwhile(graph):
    graph.reset()
    controllers, slow = graph.controllers, trajectory_goal(NAMES[:1], [100], [[0.6]])
    first = controllers.send(slow)
    graph.public.until(lambda: controllers.feedback)
    assert graph.robot.hand("left", 1).status == "busy"
    second = controllers.send(slow)
    replaced = controllers.outcome(first)
    assert replaced.status == GoalStatus.STATUS_ABORTED
    assert "replaced" in replaced.result.error_string
    graph.public.result(second.cancel_goal_async())
    assert controllers.outcome(second).status == GoalStatus.STATUS_CANCELED
    assert graph.robot.hand("left", 1).ok


def test_the_gripper_closes_and_opens(graph):
    graph.reset()
    for position in (0.8, 0.0):
        outcome = graph.controllers.run(gripper_goal(position))
        assert outcome.status == GoalStatus.STATUS_SUCCEEDED and outcome.result.reached_goal
        assert outcome.result.position == pytest.approx(position, abs=0.05)


def test_a_running_goal_gets_a_result_when_the_simulator_stops(tmp_path):
    with live_graph(tmp_path) as graph:
        controllers = Controllers(graph.public)
        handle = controllers.send(trajectory_goal(NAMES[:1], [500], [[0.6]]))
        outcome = handle.get_result_async()
        graph.public.until(lambda: len(controllers.feedback) > 20)
        graph.episode.stop()
        assert "has stopped" in graph.public.result(outcome).result.error_string
