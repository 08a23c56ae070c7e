"""Each event, on an episode that is made to fail in that way."""

import json
from dataclasses import replace

import pytest

from support.processes import read_json, t09
from t09_sim.analysis.incidents import Incident, find_incidents, turning_point
from t09_sim.env.episode import Episode, make_setup
from t09_sim.recording.folder import StoredEpisode


def incidents_of(simulation, commands, **changes):
    setup, states = make_setup(simulation, 0, 0, **changes), []
    episode = Episode(simulation, setup, [states.append], photograph=lambda _keep: None)
    episode.begin()
    records = [episode.execute(it if isinstance(it, str) else json.dumps(it)) for it in commands]
    episode.end("done")
    return find_incidents(setup, states, records)


@pytest.fixture(scope="module")
def until_it_stands_with_the_ball(scripted_commands):
    rises = [at for at, it in enumerate(scripted_commands) if json.loads(it).get("level") == 0]
    return scripted_commands[: rises[-1] + 1]


def test_a_clean_success_has_none(success):
    assert not [event for event in read_json(success / "events.json") if "text" in event]


@pytest.mark.parametrize(("closure", "event"), [(0.61, "slipped"), (0, "dropped")])
def test_a_lost_ball(simulation, until_it_stands_with_the_ball, closure, event):
    commands = [*until_it_stands_with_the_ball, {"kind": "hand", "side": "left", "close": closure}]
    found, *_ = incidents_of(simulation, commands)
    assert (found.event, found.index) == (event, len(commands))
    assert "left hand" in found.text and "he ball" in found.text


def test_a_wrong_object(simulation, until_it_stands_with_the_ball):
    scene = simulation.task.scene(0, 0)
    twin, scene = replace(scene["ball"], name="twin"), scene.moved("ball", (-3, 3, 0.04))
    scene = replace(scene, entities=(*scene.entities, twin))
    (found,) = incidents_of(simulation, until_it_stands_with_the_ball, scene=scene)
    assert found.text == "The left hand picked up another object (twin)."


def test_a_kick_and_a_collision(simulation):
    scene = replace(simulation.task.scene(0, 0), robot_start=(0.3, 0, 0), robot_start_yaw=0)
    walk = {"vx": 0.4, "duration": 6}
    kick, bump = incidents_of(simulation, [walk], scene=scene.moved("ball", (0.8, -0.12, 0.04)))
    assert (kick.event, bump.event) == ("knocked_away", "collision")
    assert kick.text.startswith("The ball was knocked away") and 15 < kick.step < 50 < bump.step
    assert (bump.index, bump.command) == (1, "base vx=0.4 duration=6")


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


@pytest.mark.slow
def test_a_fall(fall):
    stored = StoredEpisode(fall)
    (found,) = find_incidents(stored.setup, stored.states, stored.commands)
    assert (found.event, found.index) == ("fall", 1)
    assert [state.fallen for state in stored.states[found.step - 1 :][:2]] == [False, True]


def test_the_turning_point_is_the_first_incident_after_the_last_progress():
    names = {10: "empty_grasp", 50: "slipped", 60: "knocked_away", 90: "budget"}
    incidents = [Incident(step, name, "") for step, name in names.items()]
    assert turning_point(incidents, {"lifted": 30}).event == "slipped"
    assert turning_point([*incidents, Incident(95, "fall", "")], {}).event == "fall"
    assert turning_point(incidents, {"over_table": 70}).event == "budget"
    assert turning_point(incidents[:3], {"over_table": 70}) is None
