"""An agent is scored for what it did, and never for what we or the machine did."""

import os
import signal
import sys
from contextlib import closing

import pytest

from support.processes import ROOT, T09, Started, python_agent, read_json, run, t09, wait_for
from t09_sim.common.capped_log import LOG_LIMIT
from t09_sim.common.faults import Fault, FaultLog, report_fault, with_cause
from t09_sim.common.leases import leased_domain
from t09_sim.common.paths import cache_dir
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import agent_command
from t09_sim.ros.supervised_run import absolute_rules

slow = pytest.mark.slow
STACK = """
import sys
from launch import LaunchDescription
from launch.actions import *
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import *
from launch_ros.substitutions import FindPackageShare

def simulator(**values):
    file = [FindPackageShare("t09_sim"), "/launch/sim.launch.py"]
    return IncludeLaunchDescription(file, launch_arguments=values.items())

def generate_launch_description():
    return LaunchDescription([%s])
"""
ONE_DOMAIN = "<CycloneDDS><Domain id='any'><Discovery><Ports><DomainGain>0</DomainGain></Ports>\
<ExternalDomainId>1</ExternalDomainId></Discovery></Domain></CycloneDDS>"


def stack(folder, actions):
    (folder / "stack.launch.py").write_text(STACK % actions)
    return folder / "stack.launch.py"


def demo(folder, agent, *flags, status=0, env=None):
    words = ["demo", "--policy=holosoma", "--agent", agent, "--out", folder / "run", *flags]
    t09(*words, status=status, env=env)
    return read_json(folder / "run/result.json")


def ending(result):
    return result["outcome"], result["end_reason"]


def test_the_first_fault_of_a_family_is_its_cause(monkeypatch):
    with closing(FaultLog()) as log:
        assert log.first() is None
        t09("dmeo", status=2, env=log.environment)
        log.add(Fault("a consequence"))
        assert log.first().status == 2 and "did you mean 'demo'" in log.first().message
        monkeypatch.setenv(*log.environment.popitem())
        assert with_cause("stopped").startswith("stopped: unknown command")


def test_a_fault_is_never_written_to_another_file(tmp_path, monkeypatch):
    with (tmp_path / "precious").open("w") as file:
        monkeypatch.setenv("T09_FAULT_LOG", f"/proc/{os.getpid()}/fd/{file.fileno()}")
        report_fault("anything")
    assert (tmp_path / "precious").read_text() == ""


@pytest.mark.slow
def test_no_excuse_counts_after_the_first_command_and_endless_output_is_capped(tmp_path):
    source = f"""
robot.base(vx=-0.3, duration=1)
sys.stdout.write("y\\n" * {LOG_LIMIT} + "last words")
try:
    Robot("elsewhere", timeout=0)
finally:
    os._exit(75)
"""
    assert ending(demo(tmp_path, python_agent(tmp_path, source))) == ("judged", "agent_crashed")
    log = (tmp_path / "run/agent.log").read_text()
    assert len(log) < LOG_LIMIT + 10**5 and "capped at 10 MB" in log and log.endswith("last words")
    log = (tmp_path / "run/launch.log").read_text()
    assert len(log) < 10**6 and "capped here" in log


@pytest.mark.slow
@slow
def test_an_agent_that_kills_its_process_group_ends_only_itself(tmp_path):
    agent = python_agent(tmp_path, "robot.hand('left', 1); os.killpg(0, 9)")
    assert ending(demo(tmp_path, agent)) == ("judged", "agent_crashed")


@pytest.mark.slow
def test_a_client_that_cannot_start_is_an_error(tmp_path):
    agent = f"env ROS_DOMAIN_ID=none {sys.executable} {python_agent(tmp_path, 'robot.finish()')}"
    result = demo(tmp_path, agent, status=1)
    assert ending(result) == ("error", "agent_unavailable") and "ROS_DOMAIN_ID" in result["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGKILL", pytest.param("SIGTERM", marks=slow)])
def test_a_killed_wrapper_is_an_error(tmp_path, name):
    agent = python_agent(tmp_path, "robot.hand('left', 1); print('moved'); time.sleep(999)")
    log = tmp_path / "run/agent.log"
    with Started([*T09, "demo", "--policy=holosoma", "--agent", agent, "--out", log.parent]) as run:
        wait_for(lambda: log.exists() and "moved" in log.read_text())
        run.member("t09_sim.common.run_owned").send_signal(getattr(signal, name))
        run.finish(1)
        assert run.family() == []
    result = read_json(log.with_name("result.json"))
    assert result["outcome"] == "error" and "wrapper was stopped by signal" in result["detail"]


@pytest.mark.slow
@slow
def test_the_launcher_of_an_agents_launch_file_is_ours_too(tmp_path):
    source = "robot.hand('left', 1); os.kill(os.getppid(), 9); time.sleep(99)"
    file = stack(tmp_path, f"ExecuteProcess(cmd=['python', '{python_agent(tmp_path, source)}'])")
    assert "launcher was stopped by signal 9" in demo(tmp_path, file, status=1)["detail"]


def test_a_program_that_the_system_cannot_start_is_a_fault(tmp_path):
    (script := tmp_path / "agent").write_text("#!/bin/sh\r\n")
    script.chmod(0o755)
    with closing(FaultLog()) as log:
        run([sys.executable, "-m", "t09_sim.common.run_owned", script], 1, env=log.environment)
        assert "line endings" in log.first().message


@pytest.mark.slow
def test_an_agents_include_joins_the_running_simulator_even_with_no_home(tmp_path):
    agent = python_agent(
        tmp_path, "import rclpy; rclpy.init(); robot.hand('left', 1); robot.finish()"
    )
    file = stack(tmp_path, f"simulator(), ExecuteProcess(cmd=[sys.executable, '{agent}'])")
    env = {"HOME": "/proc/none", "T09_CACHE": str(cache_dir())}
    result = demo(tmp_path, file, env=env)
    assert (*ending(result), result["commands"]) == ("judged", "done", 1)


@pytest.mark.slow
@slow
def test_an_include_that_cannot_join_is_refused_with_the_reason(tmp_path):
    result = demo(tmp_path, stack(tmp_path, "simulator(namespace='g1')"), status=1)
    assert result["outcome"] == "error" and "the namespace /g1" in result["detail"]


@pytest.mark.slow
def test_all_that_a_stack_sets_globally_and_a_viewer_that_crashes(tmp_path):
    (viewer := tmp_path / "rviz2").write_text("#!/bin/sh\ntouch viewed; kill -SEGV $$\n")
    viewer.chmod(0o755)
    (tmp_path / "all.yaml").write_text(
        "/**:\n  ros__parameters:\n    use_sim_time: true\n    seed: 3\n    layout: 2\n"
        "    planner_frequency: 5.0\n    mode: mapping\n    out: /proc/none\n    nosie: 1\n"
        "    device: cuda\n"
    )
    agent = python_agent(tmp_path, "robot.observe(); robot.finish()")
    file = stack(
        tmp_path,
        f"""SetParametersFromFile("all.yaml"), SetParameter("map", ""), PushRosNamespace("g1"),
        SetRemap("/tf", "tf"), SetRemap("/tf_static", "tf_static"), SetRemap("finish", "/stop"),
        simulator(agent="{agent}", policy="holosoma", layout="1", label="007", out="run",
            rviz="true"),
        DeclareLaunchArgument("mode", default_value="mine"),
        LogInfo(msg=["mode is ", LaunchConfiguration("mode")])""",
    )
    with leased_domain() as domain:
        env = {"ROS_DOMAIN_ID": str(domain), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
        printed = t09("launch", file, cwd=tmp_path, env=env).stdout
    result = read_json(tmp_path / "run/result.json")
    assert ending(result) == ("judged", "done")
    assert (result["seed"], result["layout"], result["agent"]) == (3, 1, "007")
    assert "did you mean 'noise'" in printed and "mode is mine" in printed
    assert "planner_frequency" not in printed and (tmp_path / "viewed").exists()


def test_remappings_are_made_absolute_and_reach_only_ros_nodes(tmp_path):
    rules = ["__ns:=/g1", "/tf:=tf", "simulator:odom:=/odom", "judge:a:=b"]
    assert absolute_rules(rules, "/g1") == ["/tf:=/g1/tf", "/g1/odom:=/odom"]
    (tmp_path / "node.py").write_text("rclpy.init()")
    (tmp_path / "plain.py").write_text("")
    gets = {tmp_path / "node.py": True, tmp_path / "plain.py": False, "true --ros-args": True}
    for agent, expected in gets.items():
        assert ("rule" in agent_command(SimOptions(agent=agent), ["rule"])) == expected


@pytest.mark.slow
def test_domains_that_the_middleware_joins_give_an_error(tmp_path):
    env = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp", "CYCLONEDDS_URI": ONE_DOMAIN}
    result = demo(tmp_path, "null", status=1, env=env)
    assert result["outcome"] == "error" and "can hear the ground truth" in result["detail"]


def test_a_failure_reaches_the_status_of_a_plain_launch_service(tmp_path):
    """That status is all that `ros2 launch` returns."""
    script = (
        "import sys, launch, launch.launch_description_sources as sources\n"
        "service = launch.LaunchService()\n"
        "service.include_launch_description(sources.get_launch_description_from_any_launch_file("
        f"'{ROOT}/launch/eval.launch.py'))\n"
        "sys.exit(service.run())"
    )
    assert "name the agent" in run([sys.executable, "-c", script], 1, cwd=tmp_path).stderr
