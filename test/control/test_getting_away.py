from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from support.cornering import run_cornered, start_near
from support.episodes import watch
from support.getting_away import get_away, send, walk_along
from support.random_commands import run_sequence
from t09_sim.env.episode import Episode, make_setup


def test_a_robot_that_crouched_against_a_wall_stands_up_and_walks_off(walker):
    episode = Episode(walker, make_setup(walker, 1, 0))
    for line in Path(__file__).with_name("trapped_at_wall.jsonl").read_text().splitlines()[:8]:
        episode.execute(line)
    inwards = -walker.robot.body.pelvis.position * [1, 1, 0]
    assert get_away(episode, inwards / np.linalg.norm(inwards)) == (True, True)


def test_a_hip_that_is_caught_under_the_table_top_comes_free(walker):
    setup = make_setup(walker, 0, 0)
    x, y, z = setup.scene["table_top"].position
    scene = setup.scene.moved("table_top", (x, y, z - 0.03))
    scene = replace(scene, robot_start=(x + 0.43, y + 0.12, 0.0), robot_start_yaw=-1.3)
    episode = Episode(walker, replace(setup, scene=scene))
    pushes = []
    watch(episode, '{"duration": 1}', lambda: pushes.append(walker.controller.pushes.total[2]))
    assert min(pushes) < -100
    assert get_away(episode, np.array([1.0, 0, 0])) == (True, True)


@pytest.mark.parametrize("seed", [0, 8])
def test_a_palm_that_presses_on_a_wall_can_be_drawn_back(walker, seed):
    episode, ahead = start_near(walker, np.random.RandomState(seed), at_table=False)
    send(episode, **walk_along(episode, ahead, 0.3, 2))
    palms = {side: walker.robot.palm(side).position @ ahead for side in ("left", "right")}
    reach = {"kind": "eef", "arm": max(palms, key=palms.get), "frame": "world", "orient": "free"}
    assert send(episode, **reach, dpos=0.5 * ahead).status == "blocked"
    assert send(episode, **reach, dpos=-0.05 * ahead).ok


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 7, 9, 21])
def test_random_commands_against_wall_or_table_leave_it_free(walker, seed):
    outcome = run_cornered(walker, seed)
    assert any(record.feedback.status == "blocked" for record in outcome.records)
    assert (outcome.fallen, outcome.stood_up, outcome.walked_off) == (False, True, True)


@pytest.mark.slow
def test_feet_that_have_stopped_askew_do_not_keep_it_from_walking(simulation):
    outcome, _ = run_sequence(simulation, 26)
    assert (outcome.fallen, outcome.stood_up, outcome.walked_off) == (False, True, True)
