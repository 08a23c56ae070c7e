"""With a server of our own, whose messages have the form that GR00T's N1.6 and N1.7 send."""

import io
import threading
from contextlib import closing, contextmanager

import msgpack
import numpy as np
import pytest
import zmq

from support.processes import read_json, t09
from t09_sim.common.errors import InputError
from t09_sim.robot.requests import RejectedError
from t09_sim.servers.connecting import open_link
from t09_sim.servers.link import LinkLostError

PARTS = ("crouch", "left_palm", "right_palm", "hands")
MOMENT = {
    "observation.state": np.ones(20, np.float32),
    "observation.images.cam_head": np.zeros((8, 8, 3), np.uint8),
}


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return {"__ndarray_class__": True, "as_npy": file.getvalue()}


def from_npy(fields):
    return np.load(io.BytesIO(fields["as_npy"])) if "as_npy" in fields else fields


def as_raw(array):
    return {b"nd": True, b"type": array.dtype.str, b"shape": array.shape, b"data": array.tobytes()}


def from_raw(fields):
    if b"nd" not in fields:
        return fields
    return np.frombuffer(fields[b"data"], fields[b"type"]).reshape(fields[b"shape"])


VERSIONS = {
    "npy": ("__ModalityConfig_class__", as_npy, from_npy),
    "raw": ("__ModalityConfig__", as_raw, from_raw),
}


def walk_ahead(observation):
    actions = {name: np.repeat(observation["state"][name][:, -1:], 16, axis=1) for name in PARTS}
    return [actions | {"velocity": np.tile(np.float32([0.2, 0, 0]), (1, 16, 1))}, {}]


@contextmanager
def serving(act, version="raw", key=None, state=PARTS, steps=(0,)):
    """If `act` returns None, the server goes away."""
    mark, encode, decode = VERSIONS[version]
    keys = {"video": ["cam_head"], "state": state, "language": ["annotation.human.task"]}
    modalities = {
        name: {mark: True, "as_json": {"modality_keys": names, "delta_indices": steps}}
        for name, names in keys.items()
    }
    link, is_over = zmq.Context.instance().socket(zmq.REP), threading.Event()
    port = link.bind_to_random_port("tcp://127.0.0.1")

    def answer(request):
        if request.get("api_token") != key:
            return {"error": "Unauthorized: Invalid API token"}
        if request["endpoint"] == "get_action":
            return act(request["data"]["observation"])
        return {"get_modality_config": modalities, "reset": {}}[request["endpoint"]]

    def serve():
        with closing(link):
            while not is_over.is_set():
                if link.poll(20):
                    if (reply := answer(msgpack.unpackb(link.recv(), object_hook=decode))) is None:
                        return
                    link.send(msgpack.packb(reply, default=encode))

    (thread := threading.Thread(target=serve)).start()
    try:
        yield f"groot://127.0.0.1:{port}"
    finally:
        is_over.set()
        thread.join()


def ask(address, moments=(MOMENT,)):
    with closing(open_link(address)) as link:
        link.send(moments, "Go.")
        return link.receive()


@pytest.mark.parametrize("version", VERSIONS)
def test_it_gets_the_steps_and_parts_that_it_names(version):
    seen = []
    moments = [MOMENT | {"observation.state": np.full(20, it, np.float32)} for it in (1, 2, 3)]
    with serving(lambda it: seen.append(it) or walk_ahead(it), version, steps=(-2, 0)) as address:
        assert ask(address, moments).tolist() == [pytest.approx([0.2, 0, 0, *[3] * 17])] * 16
    assert seen[0]["video"]["cam_head"].shape == (1, 2, 8, 8, 3)
    assert seen[0]["state"]["hands"].tolist() == [[[1, 1], [3, 3]]]
    assert seen[0]["language"] == {"annotation.human.task": [["Go."]]}


@pytest.mark.parametrize(
    ("settings", "error", "said"),
    [
        ({"act": lambda _: {"error": "out of memory"}}, RejectedError, "out of memory"),
        ({"act": lambda _: [{"arm": np.ones((1, 4, 6))}, {}]}, RejectedError, "each of velocity"),
        ({"act": lambda _: None}, LinkLostError, "closed"),
        ({"act": None, "key": "k"}, InputError, "asks for a key"),
        ({"act": None, "state": ["joints"]}, InputError, r"wants \['joints'\].*gives \['velo"),
    ],
    ids=["its error", "other actions", "goes away", "no key", "another state"],
)
def test_what_goes_wrong_is_named(settings, error, said):
    with serving(**settings) as address, pytest.raises(error, match=said):
        ask(address)


@pytest.mark.slow
def test_an_episode_is_judged(tmp_path):
    flags = ("--policy=holosoma", "--scale=0.02", "--state=setpoint", "--out", tmp_path)
    with serving(walk_ahead, key="k3y") as address:
        t09("demo", "--agent", address, *flags, env={"T09_API_KEY": "k3y"})
    result = read_json(tmp_path / "result.json")
    assert (result["end_reason"], result["steps"], result["latency"]["requests"]) == ("done", 60, 4)
