import signal

import pytest

from support.processes import T09, Started, read_json, t09, wait_for

pytestmark = pytest.mark.slow
DIRECT = ("--interface=direct", "--policy=holosoma")
SOLVER = """
from t09_sim.tasks.household.press_button import PressButton

class Mine(PressButton):
    def solve(self, robot):
        robot.hand("left", 1)
        print("half way")
        {rest}
"""


def test_it_gives_the_episode_that_ros_gives(demo, tmp_path):
    t09("demo", *DIRECT, "--out", tmp_path)
    for name in ("states.jsonl", "commands.jsonl", "result.json", "keyframes/0005.jpg"):
        assert (tmp_path / name).read_bytes() == (demo[0] / name).read_bytes(), name
    t09("audit", tmp_path)


@pytest.mark.parametrize(
    ("rest", "flags", "reason"),
    [
        ("1 / 0", (), "agent_crashed"),
        ("while True: robot.send('{')", ("--episode-timeout=5",), "episode_timeout"),
        ("while True: pass", ("--episode-timeout=5",), "episode_timeout"),
    ],
)
def test_a_solver_that_fails_is_judged_where_it_stands(tmp_path, rest, flags, reason):
    (tmp_path / "mine.py").write_text(SOLVER.format(rest=rest))
    task = f"--task={tmp_path}/mine.py:Mine"
    t09("demo", *DIRECT, task, *flags, "--out", tmp_path / "run")
    result = read_json(tmp_path / "run/result.json")
    assert (result["outcome"], result["end_reason"], result["steps"]) == ("judged", reason, 15)
    assert "half way" in (tmp_path / "run/agent.log").read_text()


def test_ctrl_c_leaves_an_error_and_no_process(tmp_path):
    (tmp_path / "mine.py").write_text(SOLVER.format(rest="while True: robot.send('{')"))
    task, out = f"--task={tmp_path}/mine.py:Mine", tmp_path / "run"
    flags = ("--agent=scripted", task, "--seeds=0", "--layouts=0", "--out", out)
    with Started([*T09, "eval", *DIRECT, *flags]) as evaluation:
        wait_for((out / "s0_l0/keyframes/0001.jpg").exists)
        evaluation.process.send_signal(signal.SIGINT)
        assert "--resume" in evaluation.finish(1).stderr and not evaluation.family()
    assert read_json(out / "s0_l0/result.json")["end_reason"] == "interrupted"


def test_what_needs_ros_is_refused():
    assert "takes no record" in t09("demo", *DIRECT, "--record", status=2).stderr
    assert "policy servers" in t09("demo", *DIRECT, "--agent=true", status=2).stderr
