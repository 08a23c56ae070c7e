"""An evaluation of several tasks, and the newer commands on every route."""

import csv
import io
import json
import shutil

import pytest

from support.processes import T09, Started, python_agent, read_json, t09, wait_for
from t09_sim.common.errors import InputError
from t09_sim.common.leases import leased_domain
from t09_sim.direct import simulate
from t09_sim.evaluation.plan import EvalOptions, plan_episodes
from t09_sim.recording.benchmark_result import write_totals

FLAGS = ("--suite", "open_door, press-button", "--seeds=0", "--layouts=0", "--policy=holosoma")
NEWER = """
print(robot.go_to(0.3, 0.1, 0.2, frame="base", force=30))
print(robot.reach({"position": (0.3, 0.2, 0.9)}, {"position": (0.3, -0.2, 1), "rpy": (0, 0.2, 0)}))
print(robot.look(-0.3, 0.2))
"""


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    out = tmp_path_factory.mktemp("suite") / "solved"
    return out, t09("eval", *FLAGS, "--agent=scripted", "--variation=all", "--record", "--out", out)


def test_a_bare_suite_is_every_task_in_all_its_layouts():
    plan = plan_episodes(EvalOptions.parse({"suite": True, "seeds": "3,4"}))
    assert len(plan) == 2 * (3 + 11 * 2)
    assert plan[3].folder == "press_button/s3_l0" and plan[24].seed == 3
    with pytest.raises(InputError, match="did you mean 'tidy_up'"):
        EvalOptions.parse({"suite": "tidyup"})
    with pytest.raises(InputError, match="takes no --task"):
        plan_episodes(EvalOptions.parse({"suite": True, "task": "tidy_up"}))


def test_each_task_weighs_the_same_in_the_totals(tmp_path):
    def result(task, score):
        facts = {"seed": 0, "layout": 0, "ranked": True, "changed": [], "outcome": "judged"}
        return facts | {"task": task, "score": score, "success": score == 100}

    write_totals(tmp_path, [*[result("pick_ball", 100)] * 3, result("tidy_up", 20)], 4)
    totals = read_json(tmp_path / "_result.json")
    assert (totals["score"], totals["success_rate"]) == (60, 0.5)


@pytest.mark.slow
def test_a_suite_is_ranked_tabled_audited_and_resumed(solved):
    out, run = solved
    totals = read_json(out / "_result.json")
    assert (totals["score"], totals["planned"], totals["ranked"]) == (100, 2, True)
    assert read_json(out / "open_door/_result.json")["planned"] == 1
    assert read_json(out / "open_door/s0_l0/result.json")["control"] == ["go_to", "hand", "reach"]
    assert "press_button  1/1" in run.stdout
    assert "<td>open_door</td>" in (out / "report.html").read_text()
    assert t09("audit", out).stdout.count("judged again by its task") == 2
    rows = list(csv.DictReader(io.StringIO(t09("report", out, "--table=csv").stdout)))
    assert [(it["Task"], it["Score"]) for it in rows][1:] == [
        ("open_door", "100.0"),
        ("all", "100.0"),
    ]
    assert r"open\_door" in t09("report", out, "--table=latex").stdout
    assert t09("report", out, "--table=md").stdout.startswith("| Task")
    shutil.rmtree(out / "press_button/s0_l0")
    protocol = read_json(out / "evaluation.json")
    del protocol["suite"]["open_door"]["config"]["robot"]["lidar"]  # as if that key were newer
    (out / "evaluation.json").write_text(json.dumps(protocol))
    again = t09("eval", *FLAGS, "--agent=scripted", "--variation=all", "--resume", "--out", out)
    assert "1 of 2 episodes to run" in again.stderr
    assert read_json(out / "_result.json") == totals


@pytest.mark.slow
def test_compare_has_a_row_for_each_task_and_names_the_ways_to_move(solved, tmp_path):
    t09("eval", *FLAGS, "--agent=null", "--variation=all", "--out", tmp_path / "idle")
    said = " ".join(t09("compare", solved[0], tmp_path / "idle").stdout.split())
    assert "open_door 1/1, score 100.0 0/1, score 0.0" in said
    assert "Differs: control" in said


@pytest.mark.slow
def test_an_episode_of_a_suite_repeats_and_its_bag_gives_its_result(solved, tmp_path):
    episode = solved[0] / "open_door/s0_l0"
    assert t09("replay", episode).stdout.startswith("reproduced")
    with leased_domain() as domain:
        values = (f"bag:={episode}", "rate:=0", f"out:={tmp_path}")
        t09("launch", "replay", *values, env={"ROS_DOMAIN_ID": str(domain)})
    assert read_json(tmp_path / "result.json") == read_json(episode / "result.json")


@pytest.mark.slow
def test_the_newer_commands_are_alike_on_both_transports_and_unrank_t09(tmp_path, capsys):
    t09(
        "demo",
        "--agent",
        python_agent(tmp_path, NEWER),
        "--policy=holosoma",
        "--out",
        tmp_path / "ros",
    )
    with simulate(policy="holosoma", out=tmp_path / "direct") as run:
        assert "go_to" not in run.robot.episode.manual
        exec(NEWER, {"robot": run.robot})
    assert capsys.readouterr().out in (tmp_path / "ros/agent.log").read_text()
    for name in ("ros", "direct"):
        result = read_json(tmp_path / name / "result.json")
        assert (result["control"], result["changed"]) == (["go_to", "look", "reach"], ["control"])
        t09("audit", tmp_path / name)
    for file in (tmp_path / "direct").glob("*result*.json"):
        file.write_text(
            json.dumps(read_json(file) | {"control": [], "changed": [], "ranked": True})
        )
    assert "lacks go_to" in t09("audit", tmp_path / "direct", status=1).stdout


@pytest.mark.slow
def test_all_commands_are_offered_through_files_and_a_brief_answer_is_short(tmp_path):
    live, flags = tmp_path / "live", ("--policy=holosoma", "--video=0", "--all-commands")
    with Started(
        [*T09, "live", "--live", live, "--out", tmp_path / "run", "--detach", *flags]
    ) as it:
        it.finish()
        assert '"kind": "reach"' in (live / "manual.txt").read_text()
        lines = t09("send", "--brief", "--live", live, '{"kind": "look"}').stdout.splitlines()
        t09("send", "--live", live, '{"done": true}')
        wait_for(lambda: not it.family())
    assert lines[0].startswith("ok, ") and lines[-1].endswith("obs_0001") and len(lines) == 6
