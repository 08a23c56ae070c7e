"""Each event and each diagnosis, on an episode that is made to fail in that way."""

import json
from dataclasses import replace

import numpy as np
import pytest

from support.processes import read_json, t09
from t09_sim.analysis.diagnosis import diagnose
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import Episode, make_setup
from t09_sim.recording.folder import StoredEpisode
from t09_sim.tasks import Entity, Friction


@pytest.fixture
def diagnosed(simulation, tmp_path):
    def run(commands, **changes):
        texts = (it if isinstance(it, str) else json.dumps(it) for it in commands)
        setup = make_setup(simulation, 0, 0, **changes)
        run_commands(simulation, setup, map(ListedCommand, texts), tmp_path)
        return diagnose(StoredEpisode(tmp_path))

    return run


@pytest.fixture(scope="module")
def until_it_stands_with_the_ball(scripted_commands):
    rises = [at for at, it in enumerate(scripted_commands) if json.loads(it).get("level") == 0]
    return scripted_commands[: rises[-1] + 1]


def test_a_clean_success_has_none(success):
    assert not [event for event in read_json(success / "events.json") if "text" in event]
    assert diagnose(StoredEpisode(success)).text == ""


@pytest.mark.parametrize("closure", [0, 0.5])
def test_a_hand_that_is_told_to_open_lets_go(diagnosed, until_it_stands_with_the_ball, closure):
    commands = [*until_it_stands_with_the_ball, {"kind": "hand", "side": "left", "close": closure}]
    diagnosis = diagnosed([*commands, {"wz": 0.3}])
    assert (diagnosis.incidents[0].event, diagnosis.index) == ("dropped", len(commands))
    assert diagnosis.text.startswith(
        f"At command {len(commands)}: The left hand let go of the ball"
    )


def test_a_ball_that_falls_from_a_closed_hand_has_slipped(
    simulation, diagnosed, until_it_stands_with_the_ball
):
    scene = simulation.task.scene(0, 0)
    heavy = replace(scene["ball"], mass=2.0, friction=Friction(0.3, 0, 0))
    scene = replace(scene, entities=(*scene.entities[:-1], heavy))
    diagnosis = diagnosed([*until_it_stands_with_the_ball, {"wz": 0.8, "duration": 4}], scene=scene)
    assert "The ball slipped out of the left hand" in diagnosis.text and diagnosis.is_cause


@pytest.mark.slow
def test_a_missed_goal_is_put_down_to_the_release(diagnosed, scripted_commands):
    lowering = next(at for at, it in enumerate(scripted_commands) if '"close": 0.5' in it) - 1
    aside = {"kind": "eef", "arm": "left", "dpos": [0, 0.16, 0]}
    commands = [*scripted_commands[:lowering], aside, *scripted_commands[lowering:], {"wz": 0.2}]
    diagnosis = diagnosed(commands)
    assert diagnosis.is_cause and "cm outside the square then" in diagnosis.text
    assert json.loads(commands[diagnosis.index - 1])["kind"] == "hand"


def test_a_wrong_object(simulation, diagnosed, until_it_stands_with_the_ball):
    scene = simulation.task.scene(0, 0)
    twin, scene = replace(scene["ball"], name="twin"), scene.moved("ball", (-3, 3, 0.04))
    scene = replace(scene, entities=(*scene.entities, twin))
    diagnosis = diagnosed(until_it_stands_with_the_ball, scene=scene)
    assert diagnosis.text.endswith(": The left hand picked up the twin, and not the ball.")


def test_a_kick_a_bump_and_a_last_turn_are_not_blamed(simulation, diagnosed):
    scene = replace(simulation.task.scene(0, 0), robot_start=(0.3, 0, 0), robot_start_yaw=0)
    commands = [{"vx": 0.4, "duration": 6}, {"vx": -0.2}, {"wz": 0.3, "duration": 9}]
    diagnosis = diagnosed(commands, scene=scene.moved("ball", (0.8, -0.12, 0.04)), steps_max=200)
    kick, bump, _ = diagnosis.incidents
    assert (kick.event, bump.event) == ("knocked_away", "collision")
    assert kick.text.startswith("The ball was knocked away") and 15 < kick.step < 50 < bump.step
    assert (bump.index, bump.command) == (1, "base vx=0.4 duration=6")
    assert not diagnosis.is_cause and "; the steps ran out at command 3." in diagnosis.text


def test_driving_into_a_cabinet_is_a_collision(simulation, tmp_path):
    scene = replace(simulation.task.scene(0, 0), robot_start=(-2, 0, 0), robot_start_yaw=0)
    cabinet = Entity("cabinet", "box", (0.4, 1, 1.2), (-1.2, 0, 0.6), (0.5, 0.5, 0.5))
    scene = replace(scene, entities=(*scene.entities, cabinet))
    setup = make_setup(simulation, 0, 0, scene=scene, mode="realtime")
    episode = Episode(simulation, setup, out=tmp_path)
    episode.begin()
    for _ in range(90):
        episode.drive(np.array([0.3, 0, 0]))
    episode.close(None)
    (found,) = diagnose(StoredEpisode(tmp_path)).incidents
    assert (found.event, found.command) == ("collision", "cmd_vel")


def test_rejections_to_the_end_are_the_cause(diagnosed):
    diagnosis = diagnosed([{"duration": 0.2}, *[{"kind": "jump"}] * 3])
    assert diagnosis.text.startswith("At command 2: 3 commands in a row were rejected: unknown")


def test_an_empty_grasp_rejections_and_the_budget_are_in_the_file_and_the_terminal(tmp_path):
    close = {"kind": "hand", "side": "left", "close": 1}
    commands = [close, {"vx": "fast"}, {}, *[{"kind": "jump"}] * 3, {"duration": 9}]
    (file := tmp_path / "list.json").write_text(json.dumps(commands))
    said = t09("run", "--cmds", file, "--scale=0.04", "--out", tmp_path / "run").stdout
    events = [event for event in read_json(tmp_path / "run/events.json") if "text" in event]
    assert [(event["event"], event["index"]) for event in events] == [
        ("empty_grasp", 1),
        ("rejections", 4),
        ("budget", 7),
    ]
    assert events[2]["step"] == 120
    assert all(f"command {event['index']}: {event['text']}" in said for event in events)
    assert f"Why: {diagnose(StoredEpisode(tmp_path / 'run')).text}\n" in said


@pytest.mark.slow
def test_a_fall(fall):
    stored = StoredEpisode(fall)
    diagnosis = diagnose(stored)
    assert (diagnosis.text, diagnosis.is_cause) == ("At command 1: The robot fell.", True)
    assert [state.fallen for state in stored.states[diagnosis.step - 1 :][:2]] == [False, True]
