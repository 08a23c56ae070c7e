import json
from dataclasses import replace

import numpy as np
import pytest

from support.random_commands import RAISE_FREELY, run_sequence
from t09_sim.common.geometry import norm, rotation_from_rpy
from t09_sim.control.policies.catalog import policy_file
from t09_sim.control.policies.holosoma import HolosomaPolicy
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.simulation import Simulation
from t09_sim.env.trials import Trials
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask

DEEPEST_GRAZE = 0.01  # m into a link's convex hull, which is fatter than the link


@pytest.fixture
def trials(simulation):
    return Trials(simulation)


def test_holosoma_qualifies(trials):
    assert [trial for trial in trials.qualify() if not trial.passed] == []


@pytest.mark.parametrize("seed", range(3))
def test_random_walks_turns_and_reaches_end_within_tolerance(simulation, seed):
    assert [trial for trial in Trials(simulation, seed).sample(seed) if not trial.passed] == []


def test_feedback_says_what_is_left_over(trials):
    start = trials.robot.body.pelvis
    feedback = trials.send(vx=0.5, duration=0.2)
    moved = start.to_local(trials.robot.body.pelvis.position)[0]
    assert feedback.remaining_translation[0] == pytest.approx(0.1 - moved, abs=0.005)
    assert f"{feedback.remaining_translation[0]:+.3f} m forwards" in feedback.message


@pytest.mark.parametrize("frame", ["base", "world"])
def test_eef_shifts_and_turns_about_the_frames_axes(trials, frame):
    trials.turn(0.7, 1.5)
    axes = rotation_from_rpy([0, 0, trials.robot.body.pelvis.yaw * (frame == "base")])
    before, dpos, drpy = trials.robot.palm("left"), [0.06, 0.03, 0.05], [0.3, -0.2, 0.1]
    assert trials.send(kind="eef", arm="left", dpos=dpos, drpy=drpy, frame=frame).ok
    after = trials.robot.palm("left")
    assert norm(after.position - before.position - axes @ dpos) < 0.005
    assert after.rotation == pytest.approx(
        axes @ rotation_from_rpy(drpy) @ axes.T @ before.rotation, abs=0.03
    )


def test_a_palm_driven_into_the_floor_stops_and_lets_go(trials):
    trials.send(kind="squat", level=1)
    feedback = trials.send(kind="eef", arm="right", dpos=[-0.08, 0, -0.6])
    assert (feedback.status, feedback.reason) == ("blocked", "hand_contact")
    assert feedback.remaining_translation[2] < -0.2
    assert np.abs(trials.episode.simulation.controller.pushes.on_parts).max() < 6
    assert trials.send(**RAISE_FREELY, arm="right").ok


def test_the_move_that_toppled_the_original_is_safe(trials):
    trials.send(kind="squat", level=1)
    assert trials.send(**RAISE_FREELY, arm="left").ok
    assert not trials.robot.fallen and trials.episode.simulation.controller.lean < 0.03


@pytest.mark.parametrize(
    ("dpos", "reason"), [([0.9, 0, 0], "out_of_reach"), ([-0.25, 0.25, 0], "own_body")]
)
def test_a_reach_stops_short_and_says_why(trials, dpos, reason):
    feedback = trials.send(kind="eef", arm="right", dpos=dpos)
    assert (feedback.status, feedback.reason) == ("unreachable", reason)
    assert norm(np.array(feedback.remaining_translation)) > 0.03


def test_the_table_stops_a_walk_and_a_squat_without_a_fall(simulation):
    setup = make_setup(simulation, 0, 0)
    episode = Episode(
        simulation,
        replace(setup, scene=replace(setup.scene, robot_start=(1.1, 0.2, 0), robot_start_yaw=0)),
    )
    commands = [{"vx": 0.5, "duration": 3}] * 4 + [{"kind": "squat", "level": 1}]
    assert [episode.execute(json.dumps(each)).feedback.status for each in commands] == [
        "blocked"
    ] * 5
    episode.end("done")
    assert not simulation.robot.fallen


@pytest.mark.slow
def test_a_robot_that_holds_the_ball_stands_still(episode, scripted_commands):
    for command in scripted_commands:
        if json.loads(command)["kind"] == "base" and episode.scene_state.objects["ball"].in_hand:
            break
        episode.execute(command)
    before = episode.scene_state
    episode.execute('{"duration": 10}')
    assert episode.scene_state.objects["ball"].in_hand
    assert norm(episode.scene_state.pelvis.position - before.pelvis.position) < 0.01
    assert (
        norm(
            episode.scene_state.objects["ball"].pose.position - before.objects["ball"].pose.position
        )
        < 0.01
    )


class PoorTurner(HolosomaPolicy):
    """As Agile is reported to: a tenth of the turn, unless it is walking somewhere."""

    gait = replace(HolosomaPolicy.gait, turns_on_the_spot=False)

    def step(self, body, velocity):
        if velocity is not None and norm(velocity[:2]) < 0.15:
            velocity = velocity * [1, 1, 0.1]
        return super().step(body, velocity)


@pytest.mark.parametrize(("wz", "duration"), [(0.5, 2), (-0.8, 1), (0.8, 0.6)])
def test_a_policy_that_barely_turns_on_the_spot_still_arrives(wz, duration):
    policy = PoorTurner(policy_file("holosoma"))
    config = Config.load()
    simulation = Simulation(config, LoadedTask(config), policy, ("mujoco", "", False))
    assert Trials(simulation).turn(wz, duration).passed
    if duration >= 1:  # the hips make up a shorter turn; these must fail without the shuffle
        policy.gait = HolosomaPolicy.gait
        assert not Trials(simulation).turn(wz, duration).passed


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 4])
def test_random_legal_commands_neither_topple_nor_tangle(walker, seed):
    outcome, deepest = run_sequence(walker, seed)
    assert (outcome.fallen, outcome.stood_up, outcome.walked_off) == (False, True, True)
    assert deepest < DEEPEST_GRAZE
    assert "rejected" not in {record.feedback.status for record in outcome.records}
