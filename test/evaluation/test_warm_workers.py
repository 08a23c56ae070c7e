"""A worker's episodes come from one warm process, and must not be able to tell."""

import os
import threading
from contextlib import closing

import pytest

from support.processes import (
    T09,
    Started,
    holding_its_second_run,
    python_agent,
    read_json,
    wait_for,
)
from t09_sim.common.capacity import usable_cores, usable_memory
from t09_sim.common.errors import T09Error
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.workers import LocalWorkers, usual_capacity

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
assert "PYOPENGL_PLATFORM" not in os.environ
"""


def evaluate(tmp_path, *flags):
    agent = python_agent(tmp_path, AGENT + holding_its_second_run(tmp_path) + "robot.finish()")
    words = ["--agent", agent, "--policy=holosoma", "--layouts=0", "--out", tmp_path / "run"]
    return Started([*T09, "eval", *words, *flags])


def test_an_episode_is_as_in_a_fresh_process_and_hears_nothing_of_those_before(
    tmp_path, simulation, monkeypatch
):
    for name in ("MUJOCO_GL", "PYOPENGL_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with evaluate(tmp_path, "--seeds=5,0") as run:
        wait_for((tmp_path / "run/s5_l0/result.json").exists)
        copies = (it for it in run.family() if SERVER in it.info["cmdline"])
        server = min(copies, key=lambda it: it.create_time())
        assert server.num_threads() == 1  # a copy of a process has none of its other threads
        wait_for((tmp_path / "run/s0_l0/protocol.json").exists)
        assert server.is_running()
        (tmp_path / "released").touch()
        run.finish()
        assert run.family() == []
    run_commands(
        simulation, make_setup(simulation, 0, 0), [ListedCommand(WALK)], tmp_path / "alone"
    )
    second = tmp_path / "run/s0_l0"
    assert (second / "states.jsonl").read_bytes() == (tmp_path / "alone/states.jsonl").read_bytes()
    assert read_json(second / "result.json")["end_reason"] == "done"
    assert "heard 1\n" in (second / "agent.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["server", "t09-simulator"])
def test_a_kill_loses_only_the_episode_in_hand(tmp_path, victim):
    out = tmp_path / "run"
    with evaluate(tmp_path, "--seeds=0-1") as run:
        wait_for(lambda: (log := out / "s1_l0/agent.log").exists() and "heard" in log.read_text())
        simulator = next(each for each in run.family() if each.info["name"] == "t09-simulator")
        (simulator.parent() if victim == "server" else simulator).kill()
        wait_for((out / "attempts").exists)
        (tmp_path / "released").touch()
        run.finish()
        assert run.family() == []
    assert [each.name for each in (out / "attempts").iterdir()] == ["s1_l0"]
    lost = read_json(out / "attempts/s1_l0/1/result.json")
    assert lost["outcome"] == "error" and "signal 9" in lost["detail"]
    assert read_json(out / "_result.json")["eval_time"] == 2


def test_a_worker_that_cannot_start_leaves_the_cause_in_the_log(tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho no such library >&2; exit 3")
    python.chmod(0o755)
    options = SimOptions(agent="null", prepared_python=str(python), out=str(tmp_path / "run"))
    with closing(LocalWorkers(video=False)) as workers, pytest.raises(T09Error, match="status 3"):
        workers.run(options, threading.Event())
    assert "no such library" in (tmp_path / "run/launch.log").read_text()


def test_a_containers_limits_count(tmp_path):
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert (usable_cores(tmp_path), usable_memory(tmp_path)) == (1, 1000)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores(tmp_path) == len(os.sched_getaffinity(0))


def test_only_our_own_agents_get_a_worker_for_each_core(monkeypatch):
    for name, plenty in (("usable_cores", 3), ("usable_memory", 10**11), ("free_segments", 99)):
        monkeypatch.setattr(f"t09_sim.evaluation.workers.{name}", lambda plenty=plenty: plenty)
    assert usual_capacity(SimOptions(agent="vision")) == 3
    for options in ({"agent": "my_agent.py"}, {"truth_domain_id": 5}, {"backend": "isaacsim"}):
        assert usual_capacity(SimOptions.parse({"agent": "vision"} | options)) == 1
