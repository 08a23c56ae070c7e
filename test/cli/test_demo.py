import csv
import json

import pytest
from PIL import Image

from support.processes import ROOT, python_agent, read_json, t09


def test_the_demo_scores_100_and_says_where_the_pictures_are(demo):
    out, printed = demo
    assert "SUCCESS (strict), score 100" in printed and str(out / "summary.png") in printed
    assert "squat level=1.0 -> ok" in printed


def test_the_folder_holds_what_the_docs_list(demo):
    out, _ = demo
    result, events = read_json(out / "result.json"), read_json(out / "events.json")
    expected = {
        "format": 1,
        "agent": "scripted",
        "backend": "mujoco",
        "policy": "holosoma",
        "outcome": "judged",
        "failure": None,
        "end_reason": "done",
        "privileged": True,
    }
    assert result | expected == result
    totals = read_json(out / "_result.json")
    assert (
        totals["success_rate"],
        totals["eval_time"],
        totals["score"],
        totals["details"]["0"]["score"],
    ) == (1, 1, 100, 1)
    assert "blue ball" in read_json(out / "result_s0_l0_scripted.json")["instruction"]
    assert read_json(out / "manifest.json")["versions"]["mujoco"].startswith("3.12")
    assert {
        each["name"]: each["step"] for each in events if each["event"] == "milestone"
    } == result["milestones"]
    assert len(list(out.glob("keyframes/*.jpg"))) == result["commands"] + 1
    rows = list(csv.DictReader((out / "trajectory.csv").read_text().splitlines()))
    assert (len(rows), rows[-1]["ball_contacts"]) == (result["steps"] + 26, "table")
    assert Image.open(out / "summary.png").width > 1000
    assert not list(out.glob(".*"))


def test_a_run_is_never_overwritten(demo):
    before = (demo[0] / "result.json").read_bytes()
    assert "already holds a run" in t09("demo", "--out", demo[0], status=2).stderr
    assert (demo[0] / "result.json").read_bytes() == before


@pytest.mark.slow
def test_the_null_agent_scores_0(tmp_path):
    assert "score 0" in t09("demo", "--agent=null", "--policy=holosoma", "--out", tmp_path).stdout


def test_the_minimal_agent_runs(tmp_path):
    t09(
        "demo",
        "--agent=examples/minimal_agent.py",
        "--policy=holosoma",
        "--out",
        tmp_path,
        cwd=ROOT,
    )
    result = read_json(tmp_path / "result.json")
    assert (result["end_reason"], result["steps"], result["privileged"]) == ("done", 55, False)
    assert (tmp_path / "agent.log").read_text().count("An image from") == 2


@pytest.mark.slow
def test_users_text_stays_text(tmp_path):
    label, out = "$(touch hit) <b>: \"é' ../x", tmp_path / "a b: $(c) #é"
    t09(
        "demo",
        "--agent",
        python_agent(tmp_path, "robot.finish()"),
        "--label",
        label,
        "--policy=holosoma",
        "--out",
        out,
        cwd=tmp_path,
    )
    assert read_json(out / "result.json")["agent"] == label
    assert len(list(out.glob("result_s0_l0_*.json"))) == 1 and not list(tmp_path.rglob("hit"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["dmeo"], "did you mean 'demo'"),
        (["demo", "--seed=x"], "seed should be a valid integer"),
        (["demo", "--layout=5"], "2 (hard)"),
        (["demo", "--backend=gazebo"], "choose from mujoco, isaaclab, isaacsim"),
        (["demo", "--device=gpu"], "cpu, cuda:0"),
        (["demo", "--device=cuda"], "needs backend isaaclab"),
        (["demo", "--agent=scriptd"], "did you mean 'scripted'"),
        (["demo", "--config=none.yaml"], "cannot read none.yaml"),
        (["launch", "sim", "sead:=1"], "did you mean 'seed'"),
        (["launch", "sim", "seed=1"], "name:=value"),
        (["launch", "simm"], "choose from sim, eval, replay"),
        (["launch", "replay", "bag:=."], "no .mcap file"),
        (["eval", "--agent=null", "--seeds=9-3"], "runs backwards"),
        (["eval"], "name the agent"),
        (["mcp", "--layout=2"], "--layout needs --seed"),
        (["send", "{oops"], "not valid JSON"),
        (["run", "--cmds=none.json"], "cannot read none.json"),
        (["audit", "."], "holds no run"),
        (["exec", "no-such-program"], "cannot run"),
    ],
)
def test_bad_input_gets_status_2_and_a_line(tmp_path, words, cause):
    done = t09(*words, status=2, cwd=tmp_path)
    assert cause in done.stderr and len(done.stderr.splitlines()) <= 2
    assert list(tmp_path.iterdir()) == []


def test_check_reports_legal_starts_and_refuses_a_hidden_ball(tmp_path):
    assert t09("check", "--seed=3").stdout.endswith("PASS\n")
    (tmp_path / "up.yaml").write_text("robot: {cameras: {mounts: {cam_head: {rpy: [0, -0.5, 0]}}}}")
    assert "FAIL the head camera" in t09("check", "--config", tmp_path / "up.yaml", status=1).stdout


@pytest.mark.slow
def test_the_benchmark_reports_its_figures(tmp_path):
    (short := tmp_path / "short.yaml").write_text("task: {budget: {commands: 3}}")
    flags = ("--quick", "--json", "--policy=holosoma", "--config", short)
    figures = json.loads(t09("bench", *flags).stdout)
    names = (
        "ros_overhead",
        "eval_overhead",
        "control_efficiency",
        "render_speedup",
        "launch_to_ready_s",
        "peak_memory_mb",
        "realtime_camera_hz",
        "step_rate_hz",
        "render_fidelity",
    )
    assert all(figures[name] > 0 for name in names) and "idle_cpu_percent_simulator" in figures
