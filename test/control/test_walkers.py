"""The controller is no one walker's."""

import re
import sys

from support.episodes import watch
from support.processes import ROOT, run
from t09_sim.control.modes import TRANSITIONS, Mode
from t09_sim.env.trials import Trials

THIRD_WALKER = """
from dataclasses import replace
from t09_sim.control.policies.holosoma import HolosomaPolicy

class Sluggish(HolosomaPolicy):
    name, preference = "sluggish", 0
    gait = replace(
        HolosomaPolicy.gait,
        command_range=HolosomaPolicy.gait.command_range * 3,
        tracking=HolosomaPolicy.gait.tracking / 3,
    )

    def step(self, body, velocity):
        return super().step(body, None if velocity is None else velocity / 3)

POLICY = Sluggish
"""


def test_the_diagram_shows_the_transitions():
    text = (ROOT / "docs/architecture.md").read_text()
    assert set(re.findall(r"^ +([A-Z]+) --> ([A-Z]+): ([a-z]+)$", text, re.MULTILINE)) == {
        (mode.name, after.name, event.name.lower())
        for mode, events in TRANSITIONS.items()
        for event, after in events.items()
    }


def test_a_walk_leads_from_standing_back_to_standing(walker):
    episode, modes = Trials(walker).episode, [walker.controller.mode]
    for command in ('{"vx": 0.3, "duration": 2}', '{"kind": "squat", "level": 0}'):
        watch(episode, command, lambda: modes.append(walker.controller.mode))
    assert list(dict.fromkeys(modes))[:3] == [Mode.STANDING, Mode.WALKING, Mode.STOPPING]
    assert modes[-1] is Mode.STANDING


def test_a_third_walker_is_one_file(tmp_path):
    (tmp_path / "sluggish.py").write_text(THIRD_WALKER)
    program = (
        f"import t09_sim.control.policies as folder; folder.__path__.append({str(tmp_path)!r}); "
        "import runpy; runpy.run_module('t09_sim', run_name='__main__')"
    )
    printed = run([sys.executable, "-c", program, "check", "--policy=sluggish"]).stdout
    assert "mujoco, sluggish" in printed and "PASS" in printed
