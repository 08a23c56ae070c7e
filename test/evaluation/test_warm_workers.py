"""A worker's episodes come from one warm process, and must not be able to tell."""

import os

import pytest

from support.processes import T09, Started, python_agent, read_json, wait_for
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.workers import usual_capacity

SERVER = "t09_sim.launching.fork_server"
WALK = '{"kind": "base", "vx": 0.3, "duration": 1}'
AGENT = f"""
import rclpy
from t09_msgs.msg import CommandRecord, Episode
from t09_sim.client.interface import latched
rclpy.init()
node, heard = rclpy.create_node("listener", namespace="t09"), []
for kind, topic in ((CommandRecord, "command_log"), (Episode, "episode")):
    node.create_subscription(kind, topic, heard.append, latched(50))
robot.send('{WALK}')
while len({{type(each) for each in heard}}) < 2:
    rclpy.spin_once(node)
print("heard", len({{each.episode_id for each in heard}}), flush=True)
while os.path.exists(sys.argv[1]):
    time.sleep(0.05)
assert "PYOPENGL_PLATFORM" not in os.environ
robot.finish()
"""


def evaluate(tmp_path, *flags):
    agent = f"{python_agent(tmp_path, AGENT)} {tmp_path}/hold"
    words = ["--agent", agent, "--policy=holosoma", "--layouts=0", "--out", tmp_path / "run"]
    return Started([*T09, "eval", *words, *flags])


def test_an_episode_is_as_in_a_fresh_process_and_hears_nothing_of_those_before(
    tmp_path, simulation, monkeypatch
):
    monkeypatch.delenv("PYOPENGL_PLATFORM", raising=False)
    with evaluate(tmp_path, "--seeds=5,0") as run:
        wait_for((tmp_path / "run/s5_l0/result.json").exists)
        server = min(
            (it for it in run.family() if SERVER in it.cmdline()), key=lambda it: it.create_time()
        )
        assert server.num_threads() == 1  # a copy of a process has none of its other threads
        wait_for((tmp_path / "run/s0_l0/protocol.json").exists)
        assert server.is_running()
        run.finish()
        assert run.family() == []
    run_commands(
        simulation, make_setup(simulation, 0, 0), [ListedCommand(WALK)], tmp_path / "alone"
    )
    second = tmp_path / "run/s0_l0"
    assert (second / "states.jsonl").read_bytes() == (tmp_path / "alone/states.jsonl").read_bytes()
    assert read_json(second / "result.json")["end_reason"] == "done"
    assert "heard 1\n" in (second / "agent.log").read_text()


@pytest.mark.parametrize(
    "victim", ["server", pytest.param("t09-simulator", marks=pytest.mark.slow)]
)
def test_a_kill_loses_only_the_episode_in_hand(tmp_path, victim):
    out = tmp_path / "run"
    with evaluate(tmp_path, "--seeds=0-1") as run:
        wait_for((out / "s0_l0/result.json").exists)
        (tmp_path / "hold").touch()
        wait_for(lambda: (log := out / "s1_l0/agent.log").exists() and "heard" in log.read_text())
        simulator = next(each for each in run.family() if each.name() == "t09-simulator")
        (simulator.parent() if victim == "server" else simulator).kill()
        wait_for((out / "attempts").exists)
        (tmp_path / "hold").unlink()
        run.finish()
        assert run.family() == []
    assert [each.name for each in (out / "attempts").iterdir()] == ["s1_l0"]
    lost = read_json(out / "attempts/s1_l0/1/result.json")
    assert lost["outcome"] == "error" and "signal 9" in lost["detail"]
    assert read_json(out / "_result.json")["eval_time"] == 2


def test_only_our_own_agents_get_a_worker_for_each_core(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _pid: {0, 1})
    assert usual_capacity(SimOptions(agent="vision")) == 2
    for options in ({"agent": "my_agent.py"}, {"truth_domain_id": 5}, {"backend": "isaacsim"}):
        assert usual_capacity(SimOptions.parse({"agent": "vision"} | options)) == 1
