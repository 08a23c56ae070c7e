import json
from dataclasses import replace

import numpy as np
import pytest

from support.command_cases import BEYOND_ANY_REACH, CLIPPED, NOT_COUNTED, REJECTED
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions
from t09_sim.recording.folder import state_to_json
from t09_sim.robot.requests import as_it_ran
from t09_sim.tasks.config import Config
from t09_sim.tasks.judging import Scorer


def send(episode, **command):
    return episode.execute(json.dumps(command)).feedback


def with_budget(simulation, commands, steps):
    return Episode(
        simulation, replace(make_setup(simulation, 0, 0), commands_max=commands, steps_max=steps)
    )


@pytest.mark.parametrize(("cases", "counted"), [(REJECTED, 1), (NOT_COUNTED, 0)])
def test_rejected_commands_move_nothing(episode, cases, counted):
    for text, reason in cases.items():
        before, feedback = episode.spent.commands, episode.execute(text).feedback
        outcome = (feedback.status, feedback.reason, feedback.steps)
        assert outcome == ("rejected", reason, 0), text[:50]
        assert (episode.spent.commands - before, episode.step) == (counted, 0)


def test_clipped_commands_run_and_say_so(episode):
    for text, note in CLIPPED.items():
        feedback = episode.execute(text).feedback
        assert feedback.ok and feedback.clipped and note in feedback.message
    assert "level clipped from 7 to 1" in send(episode, kind="squat", level=7).message
    assert not send(episode, kind="hand", side="left", close=1).clipped


def test_beyond_any_reach_is_unreachable_at_once(episode):
    for text in BEYOND_ANY_REACH:
        feedback = episode.execute(text).feedback
        assert (feedback.status, feedback.steps) == ("unreachable", 0)


@pytest.mark.parametrize(
    ("command", "fewest", "most"),
    [
        ({}, 30, 30),
        ({"vx": 0.2, "duration": 2}, 55, 55),
        ({"vx": 0.2, "duration": 0}, 5, 5),
        ({"vy": 0.2, "duration": 0.04}, 6, 6),
        ({"wz": 0.8, "duration": 1}, 30, 55),
        ({"kind": "squat", "level": 1}, 130, 130),
        ({"kind": "squat", "level": 0.5, "duration": 4}, 110, 110),
        ({"kind": "eef", "arm": "left", "dpos": [0, 0, 0.25]}, 45, 50),
        ({"kind": "eef", "arm": "left", "drpy": [1.2, 0, 0]}, 44, 46),
        ({"kind": "eef", "arm": "left", "dpos": [0, 0, 0.02], "duration": 2}, 70, 70),
        ({"kind": "hand", "side": "right", "close": 1}, 15, 15),
    ],
)
def test_commands_take_the_steps_of_the_rules(episode, command, fewest, most):
    feedback = send(episode, **command)
    assert feedback.ok
    assert fewest <= feedback.steps == episode.spent.steps <= most


def test_walking_while_crouched_is_rejected(episode):
    send(episode, kind="squat", level=0.1)
    assert send(episode, vx=0.1).reason == "crouched"
    send(episode, kind="squat", level=0)
    assert send(episode, vx=0.1).ok


def test_the_reference_case_ends_at_305_of_300(simulation):
    episode = with_budget(simulation, 20, 300)
    send(episode, kind="hand", side="left")
    cut = send(episode, duration=1e9)
    assert (cut.status, cut.clipped, cut.steps, episode.spent.steps) == ("ok", True, 290, 305)
    assert send(episode, kind="hand", side="left").reason == "budget"
    assert not episode.end_reason


def test_only_the_duration_is_cut(simulation):
    assert send(with_budget(simulation, 20, 10), kind="squat", level=1, duration=1e308).steps == 130


def test_rejected_commands_use_up_the_budget(simulation):
    episode = with_budget(simulation, 2, 300)
    assert [send(episode, **each).reason for each in ({"vz": 1}, {"duration": 0}, {})] == [
        "unknown_key",
        "",
        "budget",
    ]


def test_the_last_second_is_simulated_once_and_is_free(episode):
    episode.end("done")
    episode.end("again")
    assert (episode.step, episode.spent.steps, episode.scene_state.end) == (25, 0, True)
    assert (send(episode).status, episode.spent.commands) == ("ended", 0)


@pytest.mark.parametrize(
    ("command", "wind_down"),
    [
        ({"vx": 0.4, "duration": 3}, 5),
        ({"kind": "squat", "level": 1}, 10),
        ({"kind": "eef", "arm": "left", "dpos": [0, 0, 0.2]}, 20),
        ({"kind": "hand", "side": "left", "close": 1}, 0),
    ],
)
def test_a_cancel_stops_safely_and_the_steps_count(episode, command, wind_down):
    record = episode.execute(json.dumps(command), stop_at=7)
    assert (record.feedback.status, record.cancel_step) == ("canceled", 7)
    assert record.feedback.steps == episode.spent.steps == 7 + wind_down
    assert send(episode, kind="squat", level=0).ok


def test_after_a_fall_everything_is_rejected():
    weak_ankles = Config.from_dict(
        {"robot": {"gains": {"ankle_pitch": [1, 0]}, "fall": {"tilt": 0.08}}}
    )
    simulation = SimOptions(policy="holosoma").open_simulation(weak_ankles)
    episode = Episode(simulation, make_setup(simulation, 0, 0))
    assert send(episode, duration=20).status == "fallen"
    assert (send(episode).status, send(episode).reason) == ("rejected", "fallen")


def test_physics_that_blows_up_is_reported_and_judged(simulation):
    setup = make_setup(simulation, 0, 0)
    judge = Scorer(simulation.task.judge(setup), setup.final_steps)
    episode = Episode(simulation, setup, [judge.observe])
    episode.begin()
    simulation.backend.data.qvel[-1] = np.nan
    assert send(episode).status == "error"
    json.dumps(state_to_json(episode.scene_state), allow_nan=False)
    assert (judge.verdict.outcome, judge.verdict.failure, judge.verdict.score) == (
        "judged",
        "physics_error",
        0,
    )


def test_noise_is_seeded_by_the_step_and_has_the_set_strength(episode):
    clean, first = episode.simulation.backend.render()["cam_head"], episode.capture()["cam_head"]
    assert np.array_equal(first, episode.capture()["cam_head"])
    assert not np.array_equal(
        first, episode.cameras.read(replace(episode.truth, step=1))["cam_head"]
    )
    assert np.std(first.astype(float) - clean) == pytest.approx(3, rel=0.05)


def test_a_failure_in_the_last_second_still_reaches_the_judge(simulation):
    def full_disk(state):
        if state.step == 5 and not state.error:
            raise OSError

    setup = make_setup(simulation, 0, 0)
    judge = Scorer(simulation.task.judge(setup), setup.final_steps)
    episode = Episode(simulation, setup, [full_disk, judge.observe])
    episode.begin()
    with pytest.raises(OSError):
        episode.end("done")
    episode.end("simulator_error", "the disk is full")
    assert (judge.verdict.outcome, judge.verdict.detail) == ("error", "the disk is full")


def test_t09_suggests_no_command_that_would_unrank_it_and_an_old_guess_stays_rejected(episode):
    assert "go_to" not in send(episode, kind="goto").message
    assert send(episode, kind="look").ok
    guessed = as_it_ran('{"kind": "look"}', "unknown_kind")
    assert episode.execute(guessed).feedback.reason == "unknown_kind"
