"""The programs in examples/unitree, scored."""

import pytest

from support.processes import ROOT, read_json, t09

pytestmark = [pytest.mark.unitree, pytest.mark.slow]
EXAMPLES = ROOT / "examples/unitree"
HALL = f"{ROOT}/test/support/hall_task.py:CrossTheHall"
FLAGS = ("--interface=unitree", "--policy=holosoma")


def test_the_button_is_pressed_in_an_evaluation_that_is_recorded_and_replays(tmp_path):
    agent = f"--agent={EXAMPLES / 'press_button.py'}"
    episodes = ("--task=press_button", "--seeds=0", "--layouts=0")
    t09("eval", *FLAGS, agent, *episodes, "--record", "--out", tmp_path / "run")
    episode = tmp_path / "run/s0_l0"
    result = read_json(episode / "result.json")
    assert result["success"] and result["control"] == ["arm_sdk", "dex3", "loco"]
    assert "DDS domain 1 " not in (episode / "launch.log").read_text()
    assert t09("replay", episode).stdout.startswith("reproduced")
    t09("audit", tmp_path / "run")
    t09("launch", "replay", f"bag:={episode}", "rate:=0", f"out:={tmp_path / 'again'}")
    assert read_json(tmp_path / "again/result.json")["score"] == 100


def test_a_controller_takes_over_and_walks_10_m_with_delay(tmp_path):
    (config := tmp_path / "late.yaml").write_text("robot: {motors: {delay: [0.01, 0.01]}}")
    agent, out = f"--agent={EXAMPLES / 'walk.py'}", tmp_path / "run"
    t09("demo", *FLAGS, agent, "--task", HALL, "--config", config, "--out", out)
    result = read_json(out / "result.json")
    assert result["success"] and "lowcmd" in result["control"]
    assert t09("replay", out, "--task", HALL).stdout.startswith("reproduced")
