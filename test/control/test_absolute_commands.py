"""`go_to`, `reach` and `look`, a load, and `force`."""

import math

import numpy as np
import pytest

from support.forcing import press_on_furniture, robot_among
from t09_sim.common.geometry import norm, rotation_from_rpy, wrap_angle
from t09_sim.robot.setpoints import PALM
from t09_sim.tasks import Entity, Joint, make_can, make_table, skills

GREY = (0.5, 0.5, 0.5)


@pytest.mark.parametrize("goal", [(1.2, 0.5, 0.4), (-0.4, 0.3, -2.5), (0.06, -0.05, 0), (0, 0, 3)])
def test_go_to_ends_at_rest_within_its_tolerance_and_keeps_to_the_line(walker, goal):
    robot, episode = robot_among(walker, [])
    start, trail = robot.state.footprint.position[:2], []
    robot.on_progress = lambda *_: trail.append(robot.state.footprint.position[:2])
    assert robot.go_to(*goal).ok
    stand, (distance, degrees) = robot.state.footprint, walker.policy.gait.arrival
    assert math.dist(stand.position[:2], goal[:2]) < distance
    assert abs(wrap_angle(stand.yaw - goal[2])) < math.radians(degrees)
    assert norm(episode.truth.body.linear_velocity) < 0.1
    line = np.linspace(start, goal[:2], 50)
    assert max(np.linalg.norm(line - point, axis=1).min() for point in trail) < 0.2


def test_go_to_can_be_relative_canceled_blocked_and_cut_by_the_budget(episode, simulation):
    episode.spent.steps = episode.setup.steps_max - 30
    cut = episode.execute('{"kind": "go_to", "x": -2, "frame": "base"}').feedback
    assert (cut.status, cut.reason) == ("blocked", "budget") and cut.steps < 100
    robot, _ = robot_among(simulation, [Entity("wall", "box", (0.2, 3, 2), (1.3, 0, 1), GREY)])
    robot.go_to(0, 0, math.pi / 2)
    assert robot.go_to(0, -0.3, -math.pi / 2, frame="base").ok
    assert robot.state.footprint.position[:2] == pytest.approx((0.3, 0), abs=0.05)
    blocked = robot.go_to(2, 0, 0)
    assert blocked.reason == "obstacle" and blocked.remaining_translation[0] > 1
    robot.on_progress = lambda steps, _: steps > 20
    assert robot.go_to(-2, 0, 0).status == "canceled"
    robot.on_progress = None
    robot.squat(0.3)
    assert robot.go_to(0, 0, 0).reason == "crouched"


def test_reach_takes_both_palms_to_absolute_poses_in_either_frame(simulation):
    robot, _ = robot_among(simulation, [])
    robot.go_to(0.5, 0.2, 1.0)
    left, right = (0.35, 0.25, 1.0), (0.4, -0.15, 0.72)
    base, turned = robot.state.footprint, robot.state.palms["left"].rotation
    down = {"position": right, "rpy": (-1.57, 0.66, 0)}
    assert robot.reach({"position": left}, down, point="grasp").ok
    palms = robot.state.palms
    assert palms["left"].apply((0.07, -0.06, 0)) == pytest.approx(base.apply(left), abs=0.005)
    assert palms["right"].apply((0.07, 0.06, 0)) == pytest.approx(base.apply(right), abs=0.005)
    assert palms["left"].rotation == pytest.approx(turned, abs=0.05)
    wanted = base.rotation @ rotation_from_rpy(down["rpy"])
    assert palms["right"].rotation == pytest.approx(wanted, abs=0.05)
    place = base.apply((0.25, -0.3, 0.95))
    assert robot.reach(right={"position": place}, frame="world").ok
    assert robot.state.palms["right"].position == pytest.approx(place, abs=0.005)


def test_a_still_torso_does_not_lean_to_help(simulation):
    robot, _ = robot_among(simulation, [])
    far = {"position": (0.56, -0.15, 0.8), "rpy": (0, 0, 0)}
    assert robot.reach(right=far, torso="still").reason == "out_of_reach"
    assert simulation.robot.measured.pose("torso_link").tilt < 0.08
    assert robot.reach(right=far).ok


def test_look_turns_the_head_camera_until_the_next_walk(walker):
    robot, episode = robot_among(walker, [])

    def view():
        x, y, z = episode.camera_poses()["cam_head"].rotation[:, 2]
        return np.array([-math.asin(z), math.atan2(y, x)])

    usual = view()
    for turn in ((-0.45, 0), (0.3, 1.0)):
        assert robot.look(*turn).ok
        assert view() - usual == pytest.approx(turn, abs=0.08)
    assert robot.go_to(0.5, 0, 0).ok
    assert view() == pytest.approx(usual, abs=0.1)


def test_force_moves_what_the_usual_limit_does_not(simulation):
    stiff = Joint("slide", (1, 0, 0), (0, 0.3), friction=17.0)
    plate = Entity("plate", "box", (0.05, 0.3, 0.3), (0.47, -0.25, 0.8), GREY, mass=1, joint=stiff)
    robot, episode = robot_among(simulation, [plate])
    robot.hand("right", 1)
    push = {"position": (0.42, -0.25, 0.8), "rpy": (0, 0, 0)}
    assert robot.reach(right=push).reason == "hand_contact"
    assert episode.scene_state.joints["plate"].position < 0.02
    robot.reach(right=push, force=40, duration=2)
    assert episode.scene_state.joints["plate"].position > 0.06


def test_it_reaches_walks_and_stands_with_a_kilogram_in_one_hand(walker):
    can = make_can("can", (0.75, -0.2, 0.7), GREY, mass=1.0)
    robot, episode = robot_among(walker, [*make_table((0.95, 0)), can])
    skills.pick(robot, "can", side="right", out_of="table")
    assert robot.go_to(-0.5, 0, 0).ok and robot.go_to(-0.5, 0.8, 1.5).ok
    assert robot.reach(right={"position": (0.35, -0.25, 0.95)}).ok
    assert robot.squat(0.3).ok
    assert episode.scene_state.objects["can"].in_hand
    walker.backend.set_motion("can", np.array([0, 0, -6.0]), np.zeros(3))  # knocked out of the hand
    assert "no longer hold" in robot.reach(right={"position": (0.3, -0.3, 0.8)}).message


def test_setpoints_move_an_arm_during_a_walk(walker):
    robot, _ = robot_among(walker, [])
    setpoint = robot.state.as_setpoint()
    setpoint[0] = 0.3
    robot.step([setpoint] * 40)
    setpoint[PALM["right"]][:3] = 0.3, -0.3, 1.1
    robot.step([setpoint] * 75)
    assert robot.state.as_setpoint()[PALM["right"]][:3] == pytest.approx((0.3, -0.3, 1.1), abs=0.08)
    assert robot.state.footprint.position[0] > 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 10, 106])
def test_no_force_against_furniture_makes_it_fall(walker, seed):
    feedback, fell = press_on_furniture(walker, seed)
    assert any(each.status == "blocked" for each in feedback)
    assert not fell and max(each.steps for each in feedback) < 1500
