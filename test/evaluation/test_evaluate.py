import os
import signal

import psutil
import pytest

from support.processes import (
    ROOT,
    T09,
    Started,
    holding_its_second_run,
    python_agent,
    read_json,
    t09,
    wait_for,
)
from t09_sim.common.leases import leased_domain

ONE = ("--policy=holosoma", "--seeds=0", "--layouts=0")
WALK = "robot.base(vx=0.36, wz=-0.07, duration=3.6)\n"


def states(out):
    return {file.parent.name: file.read_bytes() for file in out.glob("s*/states.jsonl")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("sys.exit(0)", "agent_exited"),
        ("sys.exit(3)", "agent_crashed"),
        ("time.sleep(999)", "episode_timeout"),
    ],
)
def test_an_agent_that_does_not_finish_is_judged_where_it_stands(tmp_path, ending, reason):
    limit = 10 if reason == "episode_timeout" else 0
    done = t09(
        "eval",
        "--agent",
        python_agent(tmp_path, WALK + ending),
        *ONE,
        f"--episode-timeout={limit}",
        "--out",
        tmp_path / "run",
    )
    result = read_json(tmp_path / "run/s0_l0/result.json")
    assert (result["outcome"], result["score"], result["end_reason"]) == ("judged", 5, reason)
    assert "0% (0%-79%)" in done.stdout and "never_reached 1" in done.stdout
    assert (tmp_path / "run/report.html").exists()


@pytest.mark.slow
def test_status_75_is_an_error_tried_twice_and_never_a_zero(tmp_path):
    flag, out = tmp_path / "api-is-up", tmp_path / "run"
    agent = python_agent(
        tmp_path, f"robot.finish() if os.path.exists({str(flag)!r}) else sys.exit(75)"
    )
    t09("eval", "--agent", agent, *ONE, "--out", out, status=1)
    assert [
        read_json(out / each / "result.json")["outcome"] for each in ("s0_l0", "attempts/s0_l0/1")
    ] == ["error"] * 2
    totals = read_json(out / "_result.json")
    assert (totals["eval_time"], totals["score"], totals["errors"]) == (0, None, 1)
    flag.touch()
    t09("eval", "--agent", agent, *ONE, "--out", out, "--resume")
    assert read_json(out / "_result.json")["eval_time"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_resume_keeps_finished_episodes_and_refuses_another_protocol(tmp_path, name):
    agent = python_agent(tmp_path, WALK + holding_its_second_run(tmp_path) + "robot.finish()")
    out = tmp_path / "run"
    flags = [
        "eval",
        "--agent",
        agent,
        "--policy=holosoma",
        "--seeds=0-1",
        "--layouts=0",
        "--out",
        out,
    ]
    with Started([*T09, *flags]) as first:
        wait_for((out / "s1_l0/keyframes/0000.jpg").exists)
        first.process.send_signal(getattr(signal, name))
        wait_for(lambda: not first.family())
    (tmp_path / "released").touch()
    if name == "SIGINT":
        totals = read_json(out / "_result.json")
        assert (totals["planned"], totals["complete"], totals["ranked"]) == (2, False, False)
        assert read_json(out / "s1_l0/result.json")["end_reason"] == "interrupted"
        assert "did not pass" not in t09("audit", out).stderr
    kept = (out / "s0_l0/protocol.json").read_bytes()
    assert "add --resume" in t09(*flags, status=2).stderr
    assert "budget.commands was 200" in t09(*flags, "--resume", "--scale=2", status=2).stderr
    assert "1 of 2 episodes to run" in t09(*flags, "--resume").stderr
    assert (out / "s0_l0/protocol.json").read_bytes() == kept
    totals = read_json(out / "_result.json")
    assert (totals["eval_time"], totals["complete"], totals["ranked"]) == (2, True, True)


@pytest.mark.slow
def test_ctrl_c_ends_a_long_episode_whichever_thread_receives_it(tmp_path):
    agent = python_agent(tmp_path, WALK + "time.sleep(999)")
    with Started([*T09, "eval", "--agent", agent, *ONE, "--out", tmp_path / "run"]) as started:
        wait_for((tmp_path / "run/s0_l0/keyframes/0001.jpg").exists)
        # A signal that is sent to a thread's id goes to that thread.
        os.kill(psutil.Process(started.process.pid).threads()[-1].id, signal.SIGINT)
        wait_for(lambda: not started.family())
        assert "interrupted" in started.finish(1).stderr
    assert read_json(tmp_path / "run/s0_l0/result.json")["end_reason"] == "interrupted"


@pytest.mark.slow
def test_the_eval_launch_file_runs_an_agents_launch_file(tmp_path):
    (tmp_path / "my.launch.py").write_text(
        "import sys\nfrom launch import LaunchDescription\nfrom launch_ros.actions import Node\n"
        "def generate_launch_description():\n"
        "    return LaunchDescription([Node(executable=sys.executable, "
        f"arguments=['{ROOT}/examples/minimal_agent.py'])])\n"
    )
    t09(
        "launch",
        "eval",
        "agent:=my.launch.py",
        "seeds:=0",
        "layouts:=1",
        "policy:=holosoma",
        "out:=run",
        cwd=tmp_path,
    )
    result = read_json(tmp_path / "run/s0_l1/result.json")
    assert (result["agent"], result["end_reason"], result["steps"]) == ("my.launch.py", "done", 55)


@pytest.mark.slow
def test_one_worker_equals_two_evaluations_of_two_at_once(tmp_path):
    agent = python_agent(tmp_path, WALK + "robot.finish()")
    flags = ["eval", "--agent", agent, "--policy=holosoma", "--seeds=0", "--layouts=1,2"]
    t09(*flags, "--workers=1", "--out", tmp_path / "one")
    with Started([*T09, *flags, "--workers=2", "--out", tmp_path / "two"]) as other:
        t09(*flags, "--workers=2", "--out", tmp_path / "three")
        other.finish()
    assert len(states(tmp_path / "one")) == 2
    assert states(tmp_path / "one") == states(tmp_path / "two") == states(tmp_path / "three")
    assert not list(tmp_path.glob("*/attempts"))


@pytest.mark.slow
def test_nothing_that_an_agent_can_see_shows_seed_positions_or_score(tmp_path):
    seed = 918273645
    t09(
        "eval",
        "--agent",
        ROOT / "test/support/snooping_agent.py",
        "--policy=holosoma",
        f"--seeds={seed}",
        "--layouts=0",
        "--record",
        "--out",
        tmp_path,
    )
    folder = tmp_path / f"s{seed}_l0"
    seen, scene = (folder / "agent.log").read_text(), read_json(folder / "protocol.json")["scene"]
    assert all(
        sign in seen
        for sign in (
            "cam_head_optical_frame",
            "Instruction for",
            "ROS_DOMAIN_ID",
            "/t09/finish",
            "SNOOPED",
        )
    )
    secrets = [str(seed), tmp_path.name, "truth/", "TRUTH", "Score", "seed"]
    secrets += [
        f"{abs(value):.7f}"[:-1]
        for name in ("ball_start", "goal_center")
        for value in scene[name][:2]
    ]
    assert [secret for secret in secrets if secret in seen] == []
    assert "child_frame_id='ball" not in seen and "child_frame_id='goal" not in seen


def test_a_fixed_truth_domain_is_not_shared(tmp_path):
    with leased_domain() as taken:
        done = t09(
            "eval", "--agent=null", *ONE, f"--truth-domain-id={taken}", "--out", tmp_path, status=2
        )
    assert "is in use" in done.stderr


@pytest.mark.slow
def test_an_evaluation_takes_a_namespace_and_says_that_easier_rules_are_unranked(tmp_path):
    agent = python_agent(
        tmp_path, "assert os.environ['T09_NAMESPACE'] == '/lab/g1'\nrobot.finish()"
    )
    values = ("namespace:=lab/g1", "scale:=3", "episode_timeout:=9999", "policy:=holosoma")
    out = tmp_path / "run"
    done = t09(
        "launch", "eval", f"agent:={agent}", "seeds:=0", "layouts:=0", *values, f"out:={out}"
    )
    assert read_json(out / "s0_l0/result.json")["end_reason"] == "done"
    for file in ("s0_l0/result.json", "s0_l0/_result.json", "_result.json"):
        stored = read_json(out / file)
        assert (stored["ranked"], stored["changed"]) == (False, ["budget", "timing"])
    caveat = "Unranked: this is not the standard task (changed: budget, timing)"
    assert caveat in done.stdout and caveat in (out / "report.html").read_text()
    assert "[unranked; changed: budget, timing]" in t09("audit", out).stdout
