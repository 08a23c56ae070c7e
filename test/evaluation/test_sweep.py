import json

import pytest

from support.processes import read_json, t09
from t09_sim.analysis.sweep import compare_conditions
from t09_sim.common.errors import InputError
from t09_sim.evaluation.plan import EvalOptions, plan_episodes
from t09_sim.recording.runs import StoredRun

CONDITIONS = [
    "none",
    "appearance",
    "camera",
    "distractors",
    "language",
    "objects",
    "search",
    "table",
    "all",
]
SWEEP = (
    "eval",
    "--sweep",
    "--agent=null",
    "--policy=holosoma",
    "--seeds=4",
    "--layouts=1",
    "--workers=2",
)


def test_a_sweep_is_nine_conditions_on_the_same_seeds():
    plan = plan_episodes(EvalOptions(sweep=True, seeds="0-19"))
    assert len(plan) == 540 and [each.folder for each in plan[:9]] == [
        f"{it}/s0_l0" for it in CONDITIONS
    ]
    with pytest.raises(InputError, match="takes no variation"):
        plan_episodes(EvalOptions(sweep=True, variation="table"))


@pytest.mark.slow
def test_a_sweep_resumes_and_gives_each_conditions_drop(tmp_path):
    t09(*SWEEP, "--out", tmp_path)
    (tmp_path / "search/s4_l1/result.json").unlink()
    done = t09(*SWEEP, "--out", tmp_path, "--resume")
    assert "1 of 9 episodes to run" in done.stderr and "Drop" in done.stdout
    assert read_json(tmp_path / "all/s4_l1/result.json")["variation"] == CONDITIONS[1:-1]
    assert read_json(tmp_path / "table/_result.json")["ranked"]
    assert t09("audit", tmp_path).stdout.count("passed") == 9
    assert (tmp_path / "report.html").read_text().count("<circle") == 9

    for name in ("none", "camera"):
        file = tmp_path / name / "s4_l1/result.json"
        file.write_text(json.dumps(read_json(file) | {"success": True}))
    drops = {each.totals.title: each.drop for each in compare_conditions(StoredRun(tmp_path))}
    assert drops == dict.fromkeys(CONDITIONS, 1) | {"none": None, "camera": 0}
