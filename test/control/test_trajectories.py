"""The trajectory and gripper controllers, in one process."""

import math

import numpy as np
import pytest
from scipy.interpolate import BPoly

from support.forcing import robot_among
from support.trajectories import (
    LEFT,
    RAISED,
    RIGHT,
    UPPER,
    angles_of,
    fling_about,
    follow,
    goal_to,
    start_episode,
)
from t09_sim.common.geometry import norm, vector
from t09_sim.control.splines import interpolate
from t09_sim.robot.controllers import TRAJECTORY_CONTROLLERS
from t09_sim.robot.limits import MOST_POINTS
from t09_sim.robot.requests import RejectedError
from t09_sim.tasks import Entity

NAMES = list(TRAJECTORY_CONTROLLERS[RIGHT])
HAND = "right_hand_controller"


def points(*times):
    return {"points": [{"time": time, "positions": RAISED} for time in times]}


@pytest.mark.parametrize("derivatives", [1, 2, 3])
def test_splines_agree_with_scipy(derivatives):
    times, values = vector([0, 0.4, 1.5]), np.random.RandomState(0).randn(3, derivatives, 2)
    curve = BPoly.from_derivatives(times, values)
    for time in (0.1, 0.4, 1.2):
        expected = [curve(time), curve(time, 1)]
        assert interpolate(times, list(values), time) == pytest.approx(vector(expected))


def test_joints_come_in_any_order_and_the_pelvis_stays(walker):
    episode = start_episode(walker)
    before = episode.scene_state.pelvis.position
    ending, worst = follow(episode, RIGHT, goal_to(RAISED[::-1], names=NAMES[::-1]))
    assert ending.ok and worst < 0.03
    assert angles_of(episode) == pytest.approx(RAISED, abs=0.01)
    assert norm(episode.scene_state.pelvis.position - before) < 0.01
    assert episode.control == {"trajectory"}


def test_an_arm_follows_while_the_robot_walks(walker):
    episode = start_episode(walker)
    before = episode.scene_state.pelvis.position
    ending, worst = follow(episode, RIGHT, goal_to(RAISED, 4.0), vector([-0.25, 0, 0]))
    assert ending.ok and worst < 0.05
    assert norm(episode.scene_state.pelvis.position - before) > 0.7


def test_a_walk_limits_the_waists_yaw_until_the_robot_stands(episode):
    waist = ["waist_yaw_joint"]
    ending, _ = follow(episode, UPPER, goal_to([1.2], 3.0, waist), vector([-0.2, 0, 0]))
    assert ending.ok and "limits its yaw" in ending.message
    assert angles_of(episode, waist) == pytest.approx([0.6], abs=0.1)
    for _ in range(100):
        episode.drive(None)
    assert angles_of(episode, waist) == pytest.approx([1.2], abs=0.02)


@pytest.mark.parametrize("times", [[1.5], [0, 1.5]])
def test_it_waits_for_a_start_in_the_future(episode, times):
    before = angles_of(episode)
    order = episode.inputs.order(RIGHT, goal_to(RAISED, start=1.0) | points(*times))
    for _ in range(24):
        episode.drive(None)
    assert angles_of(episode) == pytest.approx(before, abs=0.01)
    while not order.ending:
        episode.drive(None)
    assert order.ending.ok and 62 <= episode.step <= 70


def test_a_cancel_holds_the_arm_where_it_is(episode):
    order = episode.inputs.order(RIGHT, goal_to(RAISED))
    for _ in range(25):
        episode.drive(None)
    episode.inputs.cancel(RIGHT)
    halfway = angles_of(episode)
    for _ in range(25):
        episode.drive(None)
    assert order.ending.status == "canceled" and abs(halfway[0] - RAISED[0]) > 0.4
    assert angles_of(episode) == pytest.approx(halfway, abs=0.03)


def test_a_goal_replaces_only_those_that_have_its_joints(episode):
    right = episode.inputs.order(RIGHT, goal_to(RAISED))
    left = episode.inputs.order(LEFT, goal_to([-0.5], names=["left_shoulder_pitch_joint"]))
    for _ in range(10):
        episode.drive(None)
    ending, _ = follow(episode, UPPER, goal_to([0.5], names=["right_elbow_joint"]))
    assert ending.ok and left.ending.ok and "replaced" in right.ending.message


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"path_tolerance": [[NAMES[0], 0.05, 0]]}, "path_tolerance_violated"),
        ({"goal_time_tolerance": 0.05}, "goal_tolerance_violated"),
    ],
)
def test_a_goal_that_is_too_quick_breaks_a_tolerance(episode, fields, reason):
    ending, _ = follow(episode, RIGHT, goal_to(RAISED, 0.15, **fields))
    assert ending.reason == reason and NAMES[0] in ending.message


@pytest.mark.parametrize(
    ("changes", "reason", "words"),
    [
        ({"joint_names": [*NAMES[:6], "right_wrist_yaw"]}, "invalid_joints", "unknown joint"),
        ({"joint_names": [*NAMES[:6], "left_knee_joint"]}, "invalid_joints", "unknown joint"),
        ({"joint_names": [*NAMES[:6], NAMES[0]]}, "invalid_joints", "twice"),
        ({"joint_names": NAMES[:6]}, "invalid_goal", "7 positions for 6 joints"),
        (goal_to([math.nan, *RAISED[1:]]), "invalid_goal", "finite"),
        (goal_to([4.0, *RAISED[1:]]), "invalid_goal", "outside its limits"),
        (
            {"points": [{"time": 1, "positions": RAISED, "velocities": [1e308] * 7}]},
            "invalid_goal",
            "limit of 100",
        ),
        (points(1, 2, 1.5), "invalid_goal", "not after"),
        (points(1, 1), "invalid_goal", "not after"),
        (points(-1), "invalid_goal", "negative"),
        (points(), "invalid_goal", "1 to 5000 points"),
        (points(*range(MOST_POINTS + 1)), "invalid_goal", "1 to 5000 points"),
        ({"start": -3.0}, "old_header_timestamp", "1 s ago"),
        ({"start": 1.8e9}, "invalid_goal", "use_sim_time"),
        ({"goal_tolerance": [[NAMES[0], math.nan, 0]]}, "invalid_goal", "goal_tolerance"),
    ],
)
def test_a_bad_goal_is_refused_and_leaves_the_running_one(episode, changes, reason, words):
    running = episode.inputs.order(RIGHT, goal_to(RAISED))
    with pytest.raises(RejectedError, match=words) as refusal:
        episode.inputs.order(RIGHT, goal_to(RAISED) | changes)
    assert refusal.value.reason == reason and not running.ending and episode.step == 0


def test_a_contact_stops_it_and_is_named(simulation):
    board = Entity("board", "box", (0.4, 0.6, 0.04), (0.45, -0.3, 1.1), (0.5, 0.5, 0.5))
    _, episode = robot_among(simulation, [board])
    ending, _ = follow(episode, RIGHT, goal_to([-1.5], names=NAMES[:1]))
    assert (ending.status, ending.reason) == ("blocked", "path_tolerance_violated")
    assert "board" in ending.message and not episode.scene_state.fallen


def test_a_gripper_goes_to_its_position(episode):
    for position in (0.8, 0.3, 0.0):
        ending, _ = follow(episode, HAND, {"position": position})
        assert ending.ok and not ending.reason
        assert angles_of(episode, ["right_hand_index_0_joint"])[0] == pytest.approx(
            position, abs=0.05
        )
    with pytest.raises(RejectedError, match="finite"):
        episode.inputs.order(HAND, {"position": math.nan})


@pytest.mark.parametrize("seed", [0, 4])
def test_no_goal_makes_the_robot_fall(walker, seed):
    episode = start_episode(walker)
    fling_about(episode, seed)
    assert not episode.scene_state.fallen and episode.step > 120
