import os
import random
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from rclpy.action import ActionClient
from rosbags.highlevel import AnyReader
from t09_msgs import action, msg, srv

from support.live_graph import Side, live_graph
from support.processes import T09, Started, python_agent, read_json, run, t09, wait_for

COUNTING_AGENT = """
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
link, seen = robot._transport._connection, {}
for camera in robot.episode.cameras:
    for kind in (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT)[:KINDS]:
        stamps = seen[camera, kind] = set()
        keep = lambda image, stamps=stamps: stamps.add(str(image.header.stamp))
        qos = QoSProfile(depth=100, reliability=kind)
        link.node.create_subscription(Image, f"{camera}/image_raw", keep, qos)
link.wait(lambda: all(seen.values()), 30)
robot.base(vx=0.2, duration=2)
link.wait(lambda: all(len(stamps) == 56 for stamps in seen.values()), 10)
print("FRAMES", *sorted(map(len, seen.values())))
robot.finish()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("rmw", "kinds"), [("rmw_fastrtps_cpp", 2), ("rmw_cyclonedds_cpp", 1)])
def test_every_frame_is_delivered_and_recorded(tmp_path, rmw, kinds):
    """Best effort is promised with our Fast DDS profile; Cyclone's needs larger kernel buffers."""
    agent, out = python_agent(tmp_path, f"KINDS = {kinds}{COUNTING_AGENT}"), tmp_path / "run"
    t09(
        "demo",
        "--agent",
        agent,
        "--camera-rate=25",
        "--record",
        "--policy=holosoma",
        "--out",
        out,
        env={"RMW_IMPLEMENTATION": rmw},
    )
    assert "FRAMES" + " 56" * 3 * kinds in (out / "agent.log").read_text()
    with AnyReader([out / "bag"]) as bag:
        assert [each.msgcount for each in bag.connections if "/cam_" in each.topic] == [56 + 25] * 6


@pytest.mark.slow
def test_2000_goals_from_four_clients_each_get_one_result(tmp_path):
    goals = [
        (action.Hand, action.Hand.Goal(side="left", close=1.0)),
        (action.Base, action.Base.Goal(duration=0.1)),
        (action.Squat, action.Squat.Goal(duration=-1.0)),
    ]
    start = threading.Barrier(4)

    def client(seed):
        generator, results = random.Random(seed), {}
        with (
            closing(Side(graph.episode.domain)) as side,
            closing(Side(graph.episode.options.truth_domain_id)) as truth,
        ):
            clients = {
                kind: ActionClient(side.node, kind, kind.__name__.lower()) for kind, _ in goals
            }
            side.until(lambda: all(each.server_is_ready() for each in clients.values()))
            side.wait(lambda: False, 1)
            start.wait()
            for _ in range(500):
                kind, goal = generator.choice(goals)
                handle = side.result(clients[kind].send_goal_async(goal))
                if generator.random() < 0.3:
                    handle.cancel_goal_async()
                results[bytes(handle.goal_id.uuid)] = side.result(
                    handle.get_result_async()
                ).result.result.status
                if generator.random() < 0.005:
                    assert truth.call(srv.Reset, "truth/reset", seed=seed).success
        return results

    with live_graph(tmp_path) as graph, ThreadPoolExecutor(4) as pool:
        log = graph.public.collect(msg.CommandRecord, "command_log")
        jobs = [pool.submit(client, seed) for seed in range(4)]
        graph.public.until(lambda: all(job.done() for job in jobs), 500)
        results = {goal: status for job in jobs for goal, status in job.result().items()}
        graph.public.until(lambda: len(log) >= 2000)
        graph.reset()
        assert graph.robot.hand("left", 0).ok
    assert len(log) == len(results) == 2000
    assert {bytes(record.goal_id.uuid): record.result.status for record in log} == results
    assert (
        {"ok", "busy", "canceled", "rejected"}
        <= set(Counter(results.values()))
        <= {"ok", "busy", "canceled", "rejected", "ended"}
    )


def ip(host, words):
    return run(["ip", "-n", host, *words.split()]).stdout


@contextmanager
def two_hosts():
    """Network namespaces of our own, joined by one cable and to nothing else."""
    hosts = [f"t09-{uuid.uuid4().hex[:6]}" for _ in range(2)]
    try:
        for host in hosts:
            run(["ip", "netns", "add", host])
        ip(hosts[0], f"link add eth0 type veth peer name eth0 netns {hosts[1]}")
        for number, host in enumerate(hosts, 1):
            ip(host, f"addr add 10.9.0.{number}/24 dev eth0")
            ip(host, "link set eth0 up")
            ip(host, "link set lo up")
        # The carrier can take a second, and Fast DDS never uses a link that had none at its start.
        wait_for(lambda: all("state UP" in ip(host, "link show eth0") for host in hosts))
        # Each also gets its own name and /dev/shm, or Fast DDS would go through shared memory.
        own = 'hostname "$0" && mount -t tmpfs none /dev/shm && exec "$@"'
        yield [
            ["ip", "netns", "exec", host, "unshare", "--uts", "--mount", "sh", "-c", own, host]
            for host in hosts
        ]
    finally:
        for host in hosts:
            run(["ip", "netns", "delete", host])


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="network namespaces need root")
@pytest.mark.parametrize("rmw", ["rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"])
def test_an_agent_on_another_host(tmp_path, rmw, monkeypatch):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE", raising=False)
    settings = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "RMW_IMPLEMENTATION": rmw}
    with (
        two_hosts() as (here, there),
        Started(
            [*here, *T09, "launch", "sim", "policy:=holosoma", f"out:={tmp_path}"], env=settings
        ),
    ):
        run([*there, *T09, "exec", "python", "-m", "t09_sim.agents", "vision"], env=settings)
        wait_for((tmp_path / "result.json").exists)
    assert read_json(tmp_path / "result.json")["score"] == 100
