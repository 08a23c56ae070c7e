"""A free-running stack, scored from the launch file."""

import time

import pytest

from support.processes import ROOT, T09, Started, read_json, t09, wait_for

pytestmark = [pytest.mark.realtime, pytest.mark.slow]
STACK = f"agent:={ROOT}/examples/navigation/stack.py"
OPTIONS = ("task:=go_to_place", "mode:=realtime", "layouts:=0", "policy:=holosoma")


def test_the_example_stack_goes_to_the_place_and_its_run_replays(tmp_path):
    sensors = ("lidar:=true", "odometry:=drifting", "map:=true")
    t09("launch", "eval", STACK, *OPTIONS, *sensors, "seeds:=0,1", f"out:={tmp_path}")
    assert read_json(tmp_path / "_result.json")["success_rate"] == 1
    result = read_json(tmp_path / "s0_l0/result.json")
    assert result["control"] == ["cmd_vel"] and result["changed"] == ["map", "odometry", "realtime"]
    assert result["kept_up"] == (result["real_time_factor"] >= 0.98)
    assert "Map: this agent was given a map" in (tmp_path / "report.html").read_text()
    assert t09("replay", tmp_path / "s0_l0").stdout.startswith("reproduced")
    t09("audit", tmp_path)


def test_the_budget_ends_the_episode_and_a_slow_machine_is_named(tmp_path):
    flags = ("--task=go_to_place", "--mode=realtime", "--policy=holosoma", "--scale=0.1")
    with Started([*T09, "demo", *flags, "--agent=sleep 500", "--out", tmp_path]) as demo:
        wait_for(lambda: demo.member("sleep", "500"))
        simulator = demo.member("t09_sim.ros.simulator")
        simulator.suspend()
        time.sleep(1)
        simulator.resume()
        demo.finish()
    result = read_json(tmp_path / "result.json")
    assert (result["end_reason"], result["steps"], result["kept_up"]) == ("budget", 180, False)
    t09("report", tmp_path)
    assert "could not keep up" in demo.stdout
    assert "could not keep up" in (tmp_path / "report.html").read_text()
