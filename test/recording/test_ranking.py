import json

import pytest

from support.processes import ROOT, read_json, t09
from t09_sim.env.options import SimOptions
from t09_sim.recording.ranking import list_changes
from t09_sim.recording.results import write_lost_result
from t09_sim.tasks.config import Config


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("task: {budget: {steps: 3000}, room: {size: [8, 8, 2.8]}}", []),
        ("task: {judge: {rest_speed: 5}, budget: {steps: 60000}}", ["budget", "judge"]),
        ("task: {judge: {milestone_points: {lifted: 26}}}", ["judge"]),
        ("task: {timing: {final_duration: 0.2}}", ["judge"]),
        ("task: {timing: {physics_rate: 400}}", ["timing"]),
        ("task: {timing: {episode_timeout: 9999}}", ["timing"]),
        ("task: {timing: {idle_timeout: 60}}", []),
        ("task: {ball: {mass: 0.03}}", ["scene"]),
        ("task: {start: {heading_error_deg: 0}}", ["scene"]),
        ("task: {colors: {red: [1, 0, 0]}}", ["scene"]),
        ("robot: {cameras: {noise: 0}, fall: {tilt: 1.0}}", ["cameras", "robot"]),
    ],
)
def test_a_changed_value_is_listed_under_its_part(tmp_path, text, changed):
    (tmp_path / "mine.yaml").write_text(text)
    assert list_changes(Config.load(tmp_path / "mine.yaml").to_dict()) == changed


@pytest.mark.parametrize(
    ("values", "changed"),
    [
        ({"scale": 1, "seed": 7, "layout": 2, "episode_timeout": 60}, []),
        ({"scale": 3}, ["budget"]),
        ({"scale": 0.5}, ["budget"]),
        ({"episode_timeout": 9999}, ["timing"]),
        ({"mode": "realtime"}, ["budget", "realtime"]),
    ],
)
def test_options_count_as_the_configuration_does(values, changed):
    options = SimOptions.parse(values)
    assert list_changes(options.load_config().to_dict(), options.mode) == changed


def test_the_standard_task_is_the_released_one():
    """Whoever edits config/*.yaml in place changes what every run is compared with."""
    released = read_json(ROOT / "test/recording/release_0_1_0/evaluation/evaluation.json")
    assert list_changes(released["config"]) == []


def test_a_lost_result_is_unranked_too(tmp_path):
    write_lost_result(tmp_path, {"seed": 0}, ["budget"], "all processes were killed")
    result = read_json(tmp_path / "result.json")
    assert (result["outcome"], result["ranked"], result["changed"]) == ("error", False, ["budget"])


def test_the_verdict_says_unranked_and_the_audit_sees_a_false_claim(tmp_path):
    (tmp_path / "none.json").write_text("[]")
    out = tmp_path / "run"
    done = t09(
        "run", "--cmds", tmp_path / "none.json", "--policy=holosoma", "--scale=3", "--out", out
    )
    assert "[unranked; changed: budget]" in done.stdout
    claim = read_json(out / "result.json") | {"ranked": True, "changed": []}
    (out / "result.json").write_text(json.dumps(claim))
    assert "has ranked True, but the protocol gives False" in t09("audit", out, status=1).stdout
