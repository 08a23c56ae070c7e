"""Setpoints: tracked closely where they can be, and harmless where they cannot."""

import json

import numpy as np
import pytest

from support.setpoint_streams import KINDS, follow, start, survives
from t09_sim.common.geometry import norm
from t09_sim.control.motions.setpoint_walk import lead_on
from t09_sim.control.pacing import Pacer
from t09_sim.robot.setpoints import CLOSURE, LEVEL, PALM


def held(episode):
    return episode.robot_state().as_setpoint()


@pytest.mark.parametrize("plane", [(0, 1), (1, 2)])
def test_a_palm_follows_a_circle(walker, plane):
    episode, row = start(walker)
    center = np.array([0.3, -0.25, 0.95])

    def at(step):
        turn, target = np.pi * step / 25, row.copy()
        target[PALM["right"]][:3] = center
        target[PALM["right"]][[*plane]] += 0.1 * np.array([np.cos(turn), np.sin(turn)])
        return target

    follow(episode, [at(step) for step in range(50)])
    for step in range(50, 150):
        assert follow(episode, [at(step)]).reason == ""
        assert norm((held(episode) - at(step))[PALM["right"]][:3]) < 0.015


def test_chunks_of_a_tenth_of_a_second_add_up_to_one_walk(walker):
    episode, row = start(walker)
    before, row[0] = episode.robot_state().pelvis, 0.2
    for _ in range(50):
        follow(episode, [row] * 2)
    assert (episode.spent.commands, episode.spent.steps) == (0, 100)
    assert before.to_local(episode.robot_state().pelvis.position)[0] == pytest.approx(0.8, rel=0.1)
    row[0] = 0
    follow(episode, [row] * 90)
    assert walker.controller.stance
    assert before.to_local(episode.robot_state().pelvis.position)[0] == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize(
    ("velocity", "steps"),
    [([-0.04, -0.15, -0.17], 60), ([0.1, -0.08, -0.26], 55), ([0.25, 0.11, 0.19], 75)],
)
def test_a_sideways_curve_comes_to_rest_where_it_led(walker, velocity, steps):
    episode, row = start(walker)
    goal = lead_on(walker.controller.ground, np.array(velocity), steps * walker.step_time)
    follow(episode, [[*velocity, *row[3:]]] * steps + [row] * 90)
    assert walker.controller.stance
    assert norm((walker.controller.ground - goal)[:2]) < 0.06


def test_a_policy_that_repeats_the_state_stays_where_it_is(walker):
    episode, first = start(walker)
    for _ in range(200):
        follow(episode, [held(episode)])
    assert held(episode) == pytest.approx(first, abs=0.02)


@pytest.mark.slow
def test_the_row_that_holds_the_robot_keeps_its_grip(simulation, scripted_commands):
    episode, _ = start(simulation)
    for command in scripted_commands:
        episode.execute(command)
        if episode.scene_state.objects["ball"].pose.position[2] > 0.5:
            break
    row = held(episode)
    assert 0.5 < row[18:].max() < 0.95
    follow(episode, [row] * 100)
    assert episode.scene_state.objects["ball"].in_hand


def test_it_says_what_it_held_back(simulation):
    episode, row = start(simulation)
    far = row.copy()
    far[PALM["left"]][0] = 1.5
    assert follow(episode, [far] * 5).reason == "speed"
    feedback = follow(episode, [far] * 75)
    assert feedback.ok and feedback.reason == "reach" and feedback.remaining_translation[0] > 0.7
    row[[0, LEVEL]], before = (0.9, 0.5), episode.robot_state().footprint.position
    feedback = follow(episode, [row] * 100)
    assert feedback.reason == "crouched" and feedback.clipped
    assert "setpoints[0][0] (vx) clipped from 0.9 to 0.5, and 99 more" in feedback.message
    assert norm(episode.robot_state().footprint.position - before) < 0.005
    assert simulation.robot.level == 0.5


def test_a_palm_that_is_sent_through_the_floor_rests_on_it(simulation):
    episode, row = start(simulation)
    episode.execute('{"kind": "squat", "level": 1}')
    row = held(episode)
    row[PALM["right"]][:3] = 0.3, -0.3, -0.3
    follow(episode, [row] * 75)
    assert follow(episode, [row] * 25).reason == "contact"
    assert np.abs(simulation.controller.pushes.on_parts).max() < 60


def test_commands_and_setpoints_mix(simulation):
    episode, row = start(simulation)
    row[[0, CLOSURE["left"]]] = 0.3, 1
    follow(episode, [row] * 40)
    assert episode.execute('{"kind": "squat", "level": 0.3}').feedback.ok
    row = held(episode)
    row[LEVEL] = 0.01  # as near to 0 as a network gets
    follow(episode, [row] * 75)
    assert simulation.robot.level == 0 and held(episode)[CLOSURE["left"]] > 0.9
    assert episode.execute('{"vx": -0.2, "duration": 2}').feedback.ok
    assert episode.spent.commands == 2


def test_a_chunk_is_cut_to_the_budget(simulation):
    episode, row = start(simulation)
    episode.spent.steps, episode.spent.commands = 2997, 200
    feedback = follow(episode, [row] * 10)
    assert (feedback.steps, feedback.clipped) == (3, True)
    assert follow(episode, [row]).reason == "budget"


GOOD = [0, 0, 0, 0, 0.2, 0.2, 0.8, 1, 0, 0, 0, 0.2, -0.2, 0.8, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([GOOD, GOOD[1:]], "setpoints[1] must be a row of 20 numbers, not 19"),
        (GOOD, "setpoints[0] must be a row of 20 numbers, not 0"),
        ([[*GOOD[:5], float("nan"), *GOOD[6:]]], "setpoints[0][5] (left_palm_y) must be finite"),
        ([[*GOOD[:19], "1"]], "setpoints[0][19] (right_closure) must be a number"),
        ([GOOD, [*GOOD[:14], 0, *GOOD[15:]]], "setpoints[1][14:18], the right palm's quaternion"),
        ([], "1 to 1000 rows of 20 numbers, not 0 rows"),
        ([GOOD] * 1001, "not 1001 rows"),
        ([GOOD] * 20_000, "1000 setpoints, at most"),
        (None, "not None"),
    ],
    ids=range(9),
)
def test_a_bad_chunk_is_rejected_and_moves_nothing(episode, rows, said):
    feedback = episode.execute(json.dumps({"kind": "step", "setpoints": rows})).feedback
    assert feedback.status == "rejected" and said in feedback.message
    assert (episode.step, episode.spent.commands) == (0, 0)


def test_the_largest_finite_numbers_are_only_clipped(simulation):
    episode, _ = start(simulation)
    feedback = follow(episode, [[1.7e308] * 20, [-1.7e308] * 20] * 10)
    assert feedback.ok and feedback.clipped and episode.scene_state.physics_ok


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_no_stream_topples_the_robot(walker, kind, seed):
    assert survives(walker, kind, seed)


def test_a_pacer_keeps_its_limits_and_stops_at_the_target():
    generator = np.random.default_rng(0)
    for target in generator.normal(0, 0.3, (50, 3)):
        pacer, place, last = Pacer(0.015, 0.004), np.zeros(3), np.zeros(3)
        for _ in range(150):
            step = pacer.step(target - place, np.zeros(3))
            assert norm(step) <= 0.01501 and norm(step - last) <= 0.00401
            place, last = place + step, step
            assert norm(place) < norm(target) + 0.002
        assert place == pytest.approx(target)
