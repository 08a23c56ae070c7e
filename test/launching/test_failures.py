"""Real processes, stopped in mid-command."""

import os
import signal
import sys
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

import psutil
import pytest
from rosbags.highlevel import AnyReader

from support.live_graph import live_graph
from support.processes import ROOT, T09, Started, python_agent, read_json, run, wait_for
from t09_sim.client import Robot
from t09_sim.common.leases import leased_domain
from t09_sim.provision.shared_memory import sweep_stale_segments
from t09_sim.recording.bag import find_bag_files, open_bag
from t09_sim.recording.folder import StoredEpisode

# It leaves a child in a session of its own, which must not survive either.
AGENT = """
import subprocess
subprocess.Popen(["sleep", "1000"], start_new_session=True)
robot.hand("left", 1)
robot.base(duration=100)
time.sleep(1000)
"""
# A node has one handler for SIGINT and SIGTERM, so the nodes take those in turn.
CASES = [
    *product(("launcher", "simulator", "judge", "recorder", "supervisor", "agent"), ["SIGKILL"]),
    *product(("launcher", "simulator", "recorder"), ["SIGINT"]),
    *product(("launcher", "judge", "supervisor", "agent"), ["SIGTERM"]),
]
RECORDED = 250  # so many steps are over only once the recorder has read 100
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")


def module_of(node):
    return f"t09_sim.{'launching' if node == 'supervisor' else 'ros'}.{node}"


@contextmanager
def launched(out, agent, prefix=()):
    values = ["policy:=holosoma", "record:=true", "max_speed:=2", f"out:={out}", f"agent:={agent}"]
    with (
        leased_domain() as domain,
        Started(
            [*prefix, *T09, "launch", "sim", *values], env={"ROS_DOMAIN_ID": str(domain)}
        ) as launch,
    ):
        yield launch


def saved_states(out):
    return (
        (out / "states.jsonl").read_bytes().count(b"\n") if (out / "states.jsonl").exists() else 0
    )


@pytest.mark.slow
@pytest.mark.parametrize(("victim", "name"), CASES)
def test_a_signal_leaves_no_process_and_a_true_result(tmp_path, victim, name):
    out, agent = tmp_path / "run", python_agent(tmp_path, AGENT)
    with launched(out, agent) as launch:
        wait_for(lambda: saved_states(out) > RECORDED)
        target = (
            launch.process
            if victim == "launcher"
            else launch.member(str(agent) if victim == "agent" else module_of(victim))
        )
        target.send_signal(getattr(signal, name))
        launch.process.communicate(timeout=60)
        wait_for(lambda: not launch.family(), 30)
    result, stored = read_json(out / "result.json"), StoredEpisode(out)
    if victim == "agent":
        assert (result["outcome"], result["score"], result["end_reason"]) == (
            "judged",
            0,
            "agent_crashed",
        )
    else:
        assert (result["outcome"], result["score"]) == ("error", None)
        assert "stopped" in result["detail"]
    assert len(stored.states) > 100 and stored.commands[0].feedback.ok
    with AnyReader([out / "bag"]) as reader:
        topics = [
            connection.topic
            for connection, _, data in reader.messages()
            if reader.deserialize(data, connection.msgtype)
        ]
    assert topics.count("/t09/truth/scene_state") > 15


@pytest.mark.slow
def test_a_bag_opens_after_everything_was_killed_at_once(tmp_path):
    with launched(tmp_path / "run", python_agent(tmp_path, AGENT)) as launch:
        wait_for(lambda: saved_states(tmp_path / "run") > RECORDED)
        for process in launch.family():
            with suppress(psutil.NoSuchProcess):  # it has followed its parent
                process.kill()
    with open_bag(find_bag_files(tmp_path / "run")) as bag:
        assert sum(item.topic.endswith("scene_state") for item in bag.messages()) > 15


@pytest.mark.slow
def test_a_lone_judge_notices_that_the_simulator_is_gone(tmp_path):
    def node(name, *parameters):
        flags = [word for each in (f"out:={tmp_path}", *parameters) for word in ("-p", each)]
        return Started(
            [sys.executable, "-m", module_of(name), "--ros-args", *flags],
            env={"ROS_DOMAIN_ID": str(domain)},
        )

    with (
        leased_domain() as domain,
        node("judge"),
        node("simulator", "readers:=judge", "policy:=holosoma", "scale:=1") as simulator,
    ):
        wait_for((tmp_path / "judge_log.jsonl").exists)
        simulator.process.kill()
        wait_for((tmp_path / "result.json").exists)
    assert "went away" in read_json(tmp_path / "result.json")["detail"]


def test_a_client_can_still_look_after_the_physics_has_failed():
    command = [sys.executable, ROOT / "test/support/poisonable_simulator.py"]
    command += ["--ros-args", "-p", "policy:=holosoma"]
    with (
        leased_domain() as domain,
        Started(command, env={"ROS_DOMAIN_ID": str(domain)}) as simulator,
        Robot("/", domain_id=domain) as robot,
    ):
        before = robot.observe().cameras["cam_head"].image
        simulator.process.send_signal(signal.SIGUSR1)
        assert robot.base(duration=10).reason == "physics"
        assert (robot.observe().cameras["cam_head"].image == before).all()
        assert robot.hand("left", 1).status == "ended"


@pytest.mark.slow
def test_stale_segments_are_swept_and_live_ones_kept(tmp_path):
    def segments(process):
        paths = {Path(each.path) for each in process.open_files()}
        return {
            path.with_name(path.name.removesuffix("_el"))
            for path in paths
            if path.name.endswith("_el") and "port" not in path.name
        }

    with live_graph(tmp_path) as graph:
        simulator = graph.episode.processes()["simulator"]
        doomed, ours = segments(simulator), segments(psutil.Process())
        simulator.kill()
        graph.episode.wait()
        assert doomed and ours
        sweep_stale_segments()
        assert {path for path in doomed | ours if path.exists()} == ours


def on_small_disk(folder, options, script):
    """In a mount namespace of its own, so that the disk goes away with the test."""
    return [
        "unshare",
        "--mount",
        "sh",
        "-c",
        f'mount -t tmpfs -o {options} none "$0" && {script}',
        folder,
    ]


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize("flags", ["", "--record"])
def test_a_full_disk_ends_in_an_error_that_says_so(tmp_path, flags):
    (disk := tmp_path / "disk").mkdir()
    script = f'"$@" --out "$0/run" {flags}; status=$?; cp -r "$0/run" "$0/../kept"; exit $status'
    done = run(
        [*on_small_disk(disk, "size=900k", script), *T09, "demo", "--policy=holosoma"], status=1
    )
    result = read_json(tmp_path / "kept/result.json")
    assert (result["outcome"], result["score"]) == ("error", None)
    assert "No space left" in result["detail"] and "No space left" in done.stdout
    assert len(StoredEpisode(tmp_path / "kept").states) > 10


@needs_root
def test_a_read_only_folder_is_refused_before_anything_starts(tmp_path):
    done = run([*on_small_disk(tmp_path, "ro", 'exec "$@" --out "$0"'), *T09, "demo"], status=2)
    assert "Read-only file system" in done.stderr
