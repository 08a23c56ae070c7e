"""Fixtures: runs that the tests of several layers read."""

import shutil

import pytest

from support.processes import ROOT, python_agent, t09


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
    (folder / "weak.yaml").write_text("robot: {gains: {ankle_pitch: [1, 0]}, fall: {tilt: 0.1}}")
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
