import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import gymnasium
import msgpack
import numpy as np
import psutil
import pytest
from websockets.sync.server import serve

from support.processes import ROOT, Started, read_json, t09, wait_for
from t09_sim.common.array_messages import pack, unpack
from t09_sim.common.errors import InputError
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.evaluate import evaluate
from t09_sim.evaluation.plan import EvalOptions
from t09_sim.launching.server_trial import ServerTrial
from t09_sim.recording.folder import StoredEpisode
from t09_sim.robot.requests import RejectedError
from t09_sim.servers.connecting import open_link
from t09_sim.servers.openpi import read_actions

SHORT = ("--policy=holosoma", "--scale=0.02")  # 60 steps


@contextmanager
def serving(answer, port=0, metadata=None, **settings):
    """`answer` gets each request and its number, and returns a frame, or None to hang up."""

    def handle(client):
        client.send(pack(metadata or {}))
        for number, request in enumerate(client):
            if (frame := answer(unpack(request), number)) is None:
                return
            client.send(frame)

    with serve(handle, "127.0.0.1", port, max_size=None, **settings) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def walk_ahead(request):
    chunk = np.tile(request["observation.state"][:20], (25, 1))
    chunk[:, 0] = 0.2
    return pack({"actions": chunk})


@pytest.mark.slow
def test_a_slow_server_gets_the_same_episode_as_the_example(tmp_path):
    options = (*SHORT, "--image-size=64", "--chunk-steps=20")
    with Started([sys.executable, ROOT / "examples/policy_server.py", "--port=0"]) as example:
        address = example.process.stdout.readline().strip()
        t09("demo", "--agent", address, *options, "--out", tmp_path / "quick")
    requests = []

    def slowly(request, _number):
        requests.append(request)
        time.sleep(0.3)
        return walk_ahead(request)

    with serving(slowly) as address:
        t09("demo", "--agent", address, *options, "--record", "--out", tmp_path / "slow")
    quick, slow = (StoredEpisode(tmp_path / name) for name in ("quick", "slow"))
    assert quick.rows("states.jsonl") == slow.rows("states.jsonl")
    assert slow.result["latency"]["requests"] == 3 and slow.result["latency"]["median_ms"] >= 300
    assert (slow.result["steps"], slow.result["end_on_success"]) == (60, True)
    trial, first, *_ = requests
    assert first.pop("prompt") == slow.setup.instruction and "ball" in trial.pop("prompt")
    assert trial["observation.state"] == pytest.approx(first["observation.state"], abs=0.7)
    assert {key: value.shape for key, value in trial.items()} == {
        "observation.state": (63,),
        **{
            f"observation.images.cam_{name}": (64, 64, 3)
            for name in ("head", "left_wrist", "right_wrist")
        },
    }


@pytest.mark.slow
def test_a_server_that_is_down_is_an_error(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"ws://127.0.0.1:{closed.getsockname()[1]}"
        t09("demo", "--agent", address, *SHORT, "--server-wait=0", "--out", tmp_path, status=1)
    result = read_json(tmp_path / "result.json")
    assert (result["outcome"], result["end_reason"]) == ("error", "agent_unavailable")
    assert f"no policy server answers at {address}" in result["detail"]
    assert "ws://HOST:PORT" in t09("demo", "--agent=ws://localhost:port", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "steps", "said"),
    [
        (lambda request, number: None if number else walk_ahead(request), 25, "went away"),
        (lambda *_: None, 0, "went away"),
        (lambda *_: bytes(32 * 2**20), 0, "went away"),
        (lambda *_: pack({"action": np.zeros((1, 20))}), 0, "not the keys ['action']"),
    ],
    ids=["hangs up later", "hangs up at once", "sends too much", "wrong key"],
)
def test_a_server_that_has_seen_the_episode_is_judged(tmp_path, answer, steps, said):
    requests = count()

    def after_the_trial(request, number):
        return answer(request, number) if next(requests) else walk_ahead(request)

    with serving(after_the_trial) as address:
        printed = t09("demo", "--agent", address, *SHORT, "--out", tmp_path).stdout
    result = read_json(tmp_path / "result.json")
    assert (result["end_reason"], result["score"], result["steps"]) == ("agent_crashed", 0, steps)
    assert said in printed


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda *_: pack({"actions": np.ones((5, 32))}), r"not \(5, 32\)"),
        (lambda *_: "KeyError: 'observation/image'", "KeyError: 'observation/image'"),
        (lambda *_: None, "hangs up without an answer"),
    ],
    ids=["32 columns", "its own error", "hangs up"],
)
def test_a_server_that_is_set_up_wrongly_is_refused_before_any_episode(tmp_path, answer, said):
    with serving(answer) as address, pytest.raises(InputError, match=said):
        evaluate(EvalOptions(agent=address, policy="holosoma", out=tmp_path / "run"))
    assert not (tmp_path / "run").exists()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


def test_a_server_that_comes_up_late_is_tried_then():
    port = free_port()
    options = SimOptions(agent=f"ws://127.0.0.1:{port}", policy="holosoma", server_wait=0)
    trial = ServerTrial(options, ())
    trial.attempt()
    with serving(lambda *_: "KeyError", port), pytest.raises(InputError, match="KeyError"):
        trial.attempt()


def test_a_server_that_is_loading_is_waited_for(capsys):
    port = free_port()
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(open_link, f"ws://127.0.0.1:{port}", 60)
        wait_for(lambda: "Waiting up to 60 s" in capsys.readouterr().err)
        with serving(None, port, {"past_steps": 3}), closing(waiting.result()) as link:
            assert link.past_steps == 3


@pytest.mark.slow
def test_a_server_may_be_busy_for_longer_than_websockets_would_wait():
    def be_busy(_connection, _request):
        time.sleep(11)

    with (
        serving(None, 0, {"past_steps": 1}, process_request=be_busy, open_timeout=None) as address,
        closing(open_link(address)) as link,
    ):
        assert link.past_steps == 1


@pytest.mark.slow
def test_ros_direct_and_gymnasium_show_a_policy_the_same_moments(tmp_path):
    flags = (*SHORT, "--image-size=64", "--state=setpoint", "--variation=camera", "--label=it")
    requests = {"ros": [], "direct": []}
    for interface, kept in requests.items():

        def keep(request, _number, kept=kept):
            kept.append(request)
            return walk_ahead(request)

        with serving(keep, metadata={"past_steps": 2}) as address:
            out = tmp_path / interface
            t09("demo", "--agent", address, *flags, "--interface", interface, "--out", out)
    assert pack(requests["ros"]) == pack(requests["direct"])
    ros, direct = (StoredEpisode(tmp_path / name) for name in requests)
    assert ros.rows("states.jsonl") == direct.rows("states.jsonl")
    assert ros.result | {"latency": 0} == direct.result | {"latency": 0}

    _trial, first, second, _third = requests["ros"]
    assert [pack(it["observation.state"]) for it in first["past"]] == 2 * [
        pack(first["observation.state"])
    ]
    shown = {"image_size": 64, "state": "setpoint", "variation": "camera"}
    with gymnasium.make("t09_sim.env:T09-v0", policy="holosoma", **shown) as env:
        env.reset(seed=0)
        seen = [env.step(row)[0] for row in unpack(walk_ahead(first))["actions"]]
    for sent, observation in zip([*second["past"], second], seen[-3:], strict=True):
        assert np.array_equal(sent["observation.state"], observation["agent_pos"])
        for name, image in observation["pixels"].items():
            assert np.array_equal(sent[f"observation.images.{name}"], image)


@pytest.mark.slow
def test_the_key_reaches_the_server_and_nothing_else(tmp_path):
    key, requests, command_lines = "s3cret-k3y", count(), []

    def check_key(connection, request):
        if request.headers.get("Authorization") != f"Api-Key {key}":
            return connection.respond(401, "no")
        return None

    def give_it_away(request, _number):
        command_lines.extend(it.info["cmdline"] for it in psutil.process_iter(["cmdline"]))
        return f"ValueError: {key} has expired" if next(requests) > 1 else walk_ahead(request)

    with serving(give_it_away, process_request=check_key) as address:
        demo = ("demo", "--agent", address, *SHORT, "--out", tmp_path)
        assert "asks for a key; put it in T09_API_KEY" in t09(*demo, status=2).stderr
        wrong = t09(*demo, status=2, env={"T09_API_KEY": "guess"}).stderr
        assert "does not take the key" in wrong and "guess" not in wrong
        done = t09(*demo, env={"T09_API_KEY": f" {key}\n"})
    assert "[T09_API_KEY] has expired" in (tmp_path / "agent.log").read_text()
    files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert key not in repr([done.stdout, done.stderr, command_lines, files])


POINTERS = {b"__ndarray__": True, b"data": bytes(160), b"dtype": "|O", b"shape": (1, 20)}


@pytest.mark.parametrize(
    ("frame", "said"),
    [
        ("Traceback: out of memory", "out of memory"),
        (b"\xc1", "not msgpack"),
        (msgpack.packb({"actions": POINTERS}), "not msgpack"),
        (pack([1]), 'the key "actions"'),
        (pack({"actions": np.ones(20)}), r"shape \(1 to 1000, 20\), not \(20,\)"),
        (pack({"actions": np.ones((1, 50, 20))}), r"not \(1, 50, 20\)"),
        (pack({"actions": np.ones((0, 20))}), r"not \(0, 20\)"),
        (pack({"actions": np.full((2, 20), np.inf)}), r"actions\[0\]\[0\] \(vx\) must be finite"),
        (pack({"actions": np.zeros((2, 20))}), "quaternion, is zero"),
    ],
    ids=range(9),
)
def test_a_bad_answer_says_what_was_expected(frame, said):
    with pytest.raises(RejectedError, match=said):
        read_actions(frame)


def test_arrays_are_encoded_as_openpi_does():
    fields = {b"__ndarray__": True, b"data": b"\0\0\x80?", b"dtype": "<f4", b"shape": [1]}
    assert msgpack.unpackb(pack(np.ones(1, np.float32))) == fields
