"""Fixtures: runs that the tests of several layers read."""

import json
import shutil

import pytest

from support.processes import ROOT, python_agent, read_json, t09


@pytest.fixture(scope="session")
def success(demo):
    return demo[0]


@pytest.fixture(scope="session")
def failure(tmp_path_factory):
    """It walks up to the ball, with a cancel and a hostile rejected command on the way."""
    folder = tmp_path_factory.mktemp("failure")
    agent = """
robot.base(vx=0.36, wz=-0.07, duration=3.6)
robot.send({"<img src=x onerror=alert(1)>": 1})
robot.on_progress = lambda steps, progress: True
assert robot.squat(1, duration=20).status == "canceled"
robot.finish()
"""
    flags = (
        "--record",
        "--record-images=raw",
        "--label=<script>alert(1)</script>",
        "--policy=holosoma",
    )
    t09("demo", "--agent", python_agent(folder, agent), *flags, "--out", folder / "run #1")
    return folder / "run #1"


@pytest.fixture(scope="session")
def fall(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fall")
    (folder / "weak.yaml").write_text("robot: {gains: {waist: [1, 0]}, fall: {tilt: 0.1}}")
    agent = python_agent(folder, "robot.base(duration=20); robot.squat(0); robot.finish()")
    t09(
        "demo",
        "--agent",
        agent,
        "--config",
        folder / "weak.yaml",
        "--record",
        "--policy=holosoma",
        "--out",
        folder / "run",
    )
    return folder / "run"


@pytest.fixture(scope="session")
def dropped(scripted_commands, tmp_path_factory):
    """It stands up with the ball, opens its hand, and then walks into the table."""
    folder = tmp_path_factory.mktemp("dropped")
    rises = [at for at, it in enumerate(scripted_commands) if json.loads(it).get("level") == 0]
    ending = ['{"kind": "hand", "side": "left", "close": 0}', '{"vx": 0.4, "duration": 8}', "{}"]
    (folder / "list.jsonl").write_text("\n".join([*scripted_commands[: rises[-1] + 1], *ending]))
    t09("run", "--cmds", folder / "list.jsonl", "--policy=holosoma", "--out", folder / "run")
    return folder / "run"


@pytest.fixture
def copy(failure, tmp_path):
    return shutil.copytree(failure, tmp_path / "copy", ignore=shutil.ignore_patterns("bag"))


@pytest.fixture
def released(tmp_path):
    """A copy of what release 0.1.0 wrote; see test_stored_formats.py."""
    return shutil.copytree(ROOT / "test/recording/release_0_1_0", tmp_path / "released")


@pytest.fixture(scope="session")
def held(tmp_path_factory):
    """It ends with the ball still in the hand, 1.3 cm above the square."""
    out, commands = (
        tmp_path_factory.mktemp("held"),
        ROOT / "test/recording/held_above_table.jsonl",
    )
    t09("run", "--cmds", commands, "--policy=holosoma", "--out", out)
    return out


def assemble_evaluation(out, outcomes, episode, label="mine"):
    """Copies of one short episode, whose results say what `outcomes` has.

    Its keys are condition and seed, and may go on with a repeat. The layout is the seed's parity.
    """
    planned, result = [], read_json(episode / "result.json")
    for (condition, seed, *repeat), success in outcomes.items():
        name = "/".join([condition, *(f"repeat_{it}" for it in repeat), f"s{seed}_l{seed % 2}"])
        place = {"seed": seed, "layout": seed % 2}
        planned.append({"folder": name, "bias": 0.0, "condition": condition, **place})
        left_out = shutil.ignore_patterns("bag", "*.mp4", "*.png", "*.html", "*.csv", "setp*")
        shutil.copytree(episode, out / name, ignore=left_out)
        own = place | {"agent": label, "variation": sorted({condition} - {"none"})}
        own |= {"success": True, "score": 100.0, "failure": None} if success else {}
        (out / name / "result.json").write_text(json.dumps(result | own))
    protocol = read_json(ROOT / "test/recording/release_0_1_0/evaluation/evaluation.json")
    protocol |= {"agent": "scripted", "label": label, "episodes": planned}
    (out / "evaluation.json").write_text(json.dumps(protocol))
    return out
