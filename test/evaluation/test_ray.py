"""A real cluster of two nodes. `t09 test --all` gives it a network of loopback alone."""

import secrets
import socket
import sys
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pytest

from support.processes import T09, Started, read_json, t09, wait_for
from support.walkers import needs_agile

pytestmark = pytest.mark.ray
ADDRESS = "127.0.0.1:6379"
FLAGS = ["eval", "--agent=scripted", "--policy=holosoma", "--seeds=0", "--layouts=0,1"]
# gRPC's handlers for a fork sometimes crash the server that Ray starts for a ray:// client.
NODE_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "T09_ASSETS": "", "GRPC_ENABLE_FORK_SUPPORT": "0"}


@pytest.fixture
def nodes(monkeypatch):
    """They are not given the weights that the driver may have in T09_ASSETS."""
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    if [
        name
        for _, name in socket.if_nameindex()
        if name.startswith(("e", "w")) and name != "erspan0"
    ]:
        pytest.skip("Ray reaches outwards; run ./t09 test --all, which isolates it")
    start = [
        sys.executable,
        "-m",
        "ray.scripts.scripts",
        "start",
        "--block",
        "--num-cpus=1",
        "--node-ip-address=127.0.0.1",
        "--disable-usage-stats",
        "--object-store-memory=200000000",
    ]
    with ExitStack() as stack:
        scratch, started = stack.enter_context(TemporaryDirectory()), []
        for role in (
            [
                "--head",
                "--port=6379",
                "--ray-client-server-port=10001",
                "--include-dashboard=false",
                f"--temp-dir={scratch}",
            ],
            [f"--address={ADDRESS}"],
        ):
            started.append(stack.enter_context(Started([*start, *role], env=NODE_ENVIRONMENT)))
            assert any("block forever" in line for line in started[-1].process.stdout)
        yield started


def test_ray_equals_local_although_a_worker_is_killed(nodes, tmp_path):
    (tmp_path / "mine.yaml").write_text("task: {budget: {commands: 99}}")
    flags = [*FLAGS, "--config", tmp_path / "mine.yaml"]
    with Started([*T09, *flags, f"--ray={ADDRESS}", "--out", tmp_path / "ray"]) as evaluation:
        agent = wait_for(lambda: nodes[1].member("t09_sim.agents"), 200)
        worker = next(each for each in agent.parents() if each.name().startswith("ray::"))
        worker.kill()
        evaluation.finish()
    assert "Ray worker failed" in evaluation.stderr
    assert not any(node.member("t09_sim.launching.fork_server") for node in nodes)
    t09(*flags, "--workers=2", "--out", tmp_path / "local")
    assert read_json(tmp_path / "local/_result.json")["success_rate"] == 1
    for file in (
        "_result.json",
        *(
            f"s0_l{layout}/{name}"
            for layout in range(2)
            for name in ("states.jsonl", "result.json")
        ),
    ):
        assert (tmp_path / "ray" / file).read_bytes() == (tmp_path / "local" / file).read_bytes()
    assert [
        read_json(file)["outcome"] for file in tmp_path.glob("ray/attempts/*/1/result.json")
    ] == ["error"]
    assert (
        "no room"
        in t09(*FLAGS, f"--ray={ADDRESS}", "--gpus=1", "--out", tmp_path / "gpu", status=2).stderr
    )


@needs_agile
def test_a_driver_outside_the_cluster_sends_its_weights_along(nodes, tmp_path):
    flags = ["--agent=null", "--policy=agile-velocity", "--seeds=0", "--layouts=0"]
    t09("eval", *flags, "--ray=ray://127.0.0.1:10001", "--out", tmp_path)
    result = read_json(tmp_path / "s0_l0/result.json")
    assert (result["outcome"], result["policy"]) == ("judged", "agile-velocity")
