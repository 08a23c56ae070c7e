import math

import pytest

from support.processes import ROOT
from t09_sim.scene.entities import Entity


def test_the_outline_turns_with_the_entity():
    plank = Entity("plank", "box", (2, 0.2, 0.1), (1, 1, 0.05), (1, 1, 1), yaw=math.pi / 2)
    assert plank.outside_by((1, 1.9, 3)) == pytest.approx(-0.1)
    assert plank.outside_by((1.9, 1, 0)) == pytest.approx(0.8)
    assert plank.surface == (1, 1, 0.1)


def speaks_of_a_ball(file):
    """Other than to read released names: a message's fields, and two keys of the configuration."""
    text = file.read_text().lower().replace("message.ball_", "")
    if file == ROOT / "t09_sim/robot/config.py":
        text = text.replace("ball_in_palm", "").replace("ball_from_pelvis", "")
    return "ball" in text


@pytest.mark.parametrize("layer", ["scene", "robot", "control", "backends", "client"])
def test_only_a_task_knows_of_a_ball(layer):
    files = list((ROOT / "t09_sim" / layer).rglob("*.py"))
    assert files and [file.name for file in files if speaks_of_a_ball(file)] == []
