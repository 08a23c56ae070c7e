"""What users stored with a release has to open in every later one.

`release_0_1_0/` is as commit fc1a2ae wrote it, less `launch.log`, `summary.png` and `report.html`:
- `episode/`: `t09 demo --record`, with cameras of 32 x 24. The bag has a stand-in for the URDF,
  which is not ours to commit.
- `evaluation/`: `t09 eval --agent null --policy holosoma --seeds 0-1 --layouts 0`.
- `held_above_table/`: only the results of `t09 run` on `held_above_table.jsonl`.

`format_1/` is an episode from before that release, whose manifest has no `device`.
"""

import json
import re
import shutil
from pathlib import Path

import imageio_ffmpeg
import pytest

from support.processes import read_json, t09
from t09_sim.common.leases import leased_domain
from t09_sim.evaluation.resuming import why_run_again
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.report import write_report

RESUME = ("eval", "--agent=null", "--policy=holosoma", "--seeds=0-1", "--layouts=0", "--resume")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_run_from_before_the_release_opens(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")
    stored = StoredEpisode(folder)
    assert (len(stored.states), stored.config.robot.cameras.width) == (31, 32)
    assert [record.feedback.status for record in stored.commands] == ["ok", "rejected"]
    assert "passed" in t09("audit", folder).stdout


@pytest.mark.slow
def test_a_released_episode_opens_whole_and_is_shown_as_unranked(released):
    folder = released / "episode"
    before = contents(folder)
    assert read_json(folder / "result.json")["ranked"] is True
    said = t09("audit", folder).stdout
    assert "passed, score 0, by judge rule 1" in said
    assert "[unranked; changed: cameras]" in said
    video = t09("video", folder).stdout.strip()
    assert imageio_ffmpeg.count_frames_and_secs(video)[0] == 36
    t09("report", folder)
    page = (folder / "report.html").read_text()
    assert all(
        each in page for each in ("(changed: cameras)", "unknown kind", "<video", "0002.jpg")
    )
    assert before.items() <= contents(folder).items()


def test_a_released_episode_is_simulated_again(released):
    said = t09("replay", released / "episode").stdout
    assert re.match("(reproduced|equivalent): .*2 commands and 36 states; score 0", said)


def test_a_released_bag_gets_the_same_verdict_from_a_fresh_judge(released, tmp_path):
    with leased_domain() as domain:
        values = (f"bag:={released / 'episode'}", "rate:=0", f"out:={tmp_path / 'again'}")
        t09("launch", "replay", *values, env={"ROS_DOMAIN_ID": str(domain)})
    corrected = {"ranked": False, "changed": ["cameras"], "judge_rule": 2}
    newer = {"task": "pick_ball", "variation": [], "bias": 0, "end_on_success": False}
    newer |= {"renderer": "opengl", "control": [], "mode": "lockstep", "map": False}
    stored = read_json(released / "episode/result.json")
    newer |= Dependencies.of(StoredEpisode(released / "episode").setup).to_json()
    assert read_json(tmp_path / "again/result.json") == stored | corrected | newer


@pytest.mark.slow
def test_a_released_evaluation_opens_and_resumes_past_damage(released):
    folder = released / "evaluation"
    assert t09("audit", folder).stdout.count("passed") == 2
    assert StoredRun(folder).caveats() == []
    kept = contents(folder / "s0_l0")
    (folder / "s1_l0/result.json").write_bytes(b"")
    said = t09(*RESUME, "--out", folder).stderr
    assert "s1_l0 is run again: damaged" in said and "1 of 2 episodes to run" in said
    assert (
        contents(folder / "s0_l0") == kept and (folder / "attempts/s1_l0/1/states.jsonl").exists()
    )
    totals = read_json(folder / "_result.json")
    assert (totals["eval_time"], totals["errors"], totals["ranked"]) == (2, 0, True)
    assert re.findall(r"judge rule (\d)", t09("audit", folder).stdout) == ["1", "2"]


@pytest.mark.slow
def test_a_ball_held_above_the_table_is_no_success(held):
    result = read_json(held / "result.json")
    assert (result["success"], result["score"], result["failure"]) == (False, 80, "not_placed")
    assert "passed, score 80" in t09("audit", held).stdout


@pytest.mark.slow
def test_a_success_that_only_the_released_rule_gave_says_so(held, released, tmp_path):
    folder = shutil.copytree(held, tmp_path / "held")
    shutil.copytree(released / "held_above_table", folder, dirs_exist_ok=True)
    todays = {it: read_json(held / "result.json")[it] for it in ("milestones", "steps", "control")}
    for file in folder.glob("result*.json"):  # today's controller takes a few steps less
        file.write_text(json.dumps(read_json(file) | todays))
    said = t09("audit", folder).stdout
    assert "passed, score 100.0, by judge rule 1" in said and "rule 2 gives 80" in said
    assert read_json(folder / "audit.json")["judge_rule"] == 1
    said = t09("replay", folder).stdout
    assert re.match("reproduced: .* 100 by judge rule 1, but 80 by the present rule 2", said)
    assert "earlier judge rule" in why_run_again(
        StoredRun(folder).entries[0], Dependencies.from_json({})
    )

    evaluation = released / "evaluation"
    shutil.rmtree(evaluation / "s0_l0")
    folder.rename(evaluation / "s0_l0")
    run = StoredRun(evaluation)
    assert "mix 1 ranked and 1 unranked episodes (changed: judge)" in write_report(run).read_text()
    run.write_totals()
    totals = read_json(evaluation / "_result.json")
    assert (totals["ranked"], totals["changed"], totals["unranked_episodes"]) == (
        False,
        ["judge"],
        1,
    )
