"""The link to GR00T's server, which speaks ZeroMQ."""

import io
import socket
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import msgpack
import numpy as np
import zmq

from t09_sim.common.errors import InputError, describe_error
from t09_sim.common.geometry import Array
from t09_sim.robot.policy_inputs import GROUPS, IMAGE_PREFIX, STATE_KEY
from t09_sim.robot.requests import RejectedError
from t09_sim.robot.setpoints import SETPOINT_NAMES
from t09_sim.servers.api_key import read_key, refusal, without_key
from t09_sim.servers.link import (
    ANSWER_TIME,
    CONNECT_TIME,
    LARGEST_ANSWER,
    MOST_PAST_STEPS,
    Inputs,
    LinkLostError,
    NoServerError,
    NotListeningError,
    read_chunk,
)

_USUAL_PORT = 5555
_ACTION_GROUPS = {name: it for name, it in GROUPS.items() if it.stop <= len(SETPOINT_NAMES)}
_NPY_MARK = "__ModalityConfig_class__"  # of a server that wants its arrays as .npy files


class GrootLink:
    """A `Link` that sends what the server's modality configuration names."""

    def __init__(self, address: str) -> None:
        self._address, self._wants_npy = address, False
        self._socket = _connect(address)
        self._losses = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        try:
            self._read_modalities(self._call("get_modality_config"))
            self._call("reset", options=None)
        except (LinkLostError, RejectedError, LookupError, TypeError, ValueError) as error:
            self.close()
            # Docker and ssh accept a connection for a port behind which nothing listens yet.
            kind = NotListeningError if isinstance(error, LinkLostError) else NoServerError
            raise kind(f"no GR00T server answers at {address}: {error}") from None
        except BaseException:
            self.close()
            raise

    def send(self, moments: Sequence[Inputs], instruction: str) -> None:
        self._require_fit(moments[-1])

        def stack(modality: str, key: str) -> Any:
            return np.array([[moments[step - 1][key] for step in self._steps[modality]]])

        state = stack("state", STATE_KEY)
        observation = {
            "video": {name: stack("video", IMAGE_PREFIX + name) for name in self._keys["video"]},
            "state": {name: state[..., GROUPS[name]] for name in self._keys["state"]},
            "language": {name: [[instruction]] for name in self._keys["language"]},
        }
        self._request("get_action", observation=observation, options=None)

    def receive(self) -> Array:
        answer = self._await_answer()
        try:
            parts = [np.asarray(answer[0][name])[0] for name in _ACTION_GROUPS]
            widths = {name: part.shape[1] for name, part in zip(_ACTION_GROUPS, parts, strict=True)}
            rows = np.hstack(parts)
        except (LookupError, TypeError, ValueError):
            wanted = f"an array of 1 x N x width for each of {', '.join(_ACTION_GROUPS)}"
            raise RejectedError("no_actions", f"it must begin with {wanted}") from None
        wanted_widths = {name: it.stop - it.start for name, it in _ACTION_GROUPS.items()}
        if widths != wanted_widths:
            raise RejectedError("shape", f"the widths must be {wanted_widths}, not {widths}")
        return read_chunk(rows)

    def close(self) -> None:
        self._socket.disable_monitor()
        self._losses.close(0)
        self._socket.close(0)

    def _read_modalities(self, answer: dict[str, Any]) -> None:
        self._wants_npy = _NPY_MARK in answer["video"]
        configs = {name: answer[name]["as_json"] for name in ("video", "state", "language")}
        self._keys = {name: list(it["modality_keys"]) for name, it in configs.items()}
        self._steps = {name: list(configs[name]["delta_indices"]) for name in ("video", "state")}
        steps = [*self._steps["video"], *self._steps["state"]]
        self.past_steps = -min(steps)
        if max(steps) > 0 or self.past_steps > MOST_PAST_STEPS:
            raise InputError(
                f"the server at {self._address} wants the steps {steps}; it can have those from "
                f"-{MOST_PAST_STEPS} to 0"
            )

    def _require_fit(self, inputs: Inputs) -> None:
        given = {
            "video": [key.removeprefix(IMAGE_PREFIX) for key in inputs if key != STATE_KEY],
            "state": [name for name, it in GROUPS.items() if it.stop <= len(inputs[STATE_KEY])],
        }
        for modality, names in given.items():
            if not set(self._keys[modality]) <= set(names):
                raise InputError(
                    f"the server at {self._address} wants {self._keys[modality]} as its "
                    f"{modality}, and this run gives {names}. Check --state, and train it on "
                    "`t09 export --format v2.1`"
                )

    def _call(self, endpoint: str, **data: object) -> Any:
        self._request(endpoint, **data)
        return self._await_answer()

    def _request(self, endpoint: str, **data: object) -> None:
        request: dict[str, object] = {"endpoint": endpoint, "data": data}
        if key := read_key():
            request["api_token"] = key
        self._socket.send(msgpack.packb(request, default=self._encode))

    def _await_answer(self) -> Any:
        # ZeroMQ would reconnect in silence, and wait for an answer that nobody owes.
        ready, _, _ = zmq.select([self._socket, self._losses], [], [], ANSWER_TIME)
        if not self._socket.poll(100 if ready else 0):
            raise LinkLostError("the connection was closed" if ready else "it did not answer")
        try:
            answer = msgpack.unpackb(self._socket.recv(), object_hook=_decode)
        except (ValueError, TypeError, KeyError, EOFError, msgpack.UnpackException) as error:
            raise RejectedError("not_msgpack", f"it is not GR00T's msgpack: {error}") from None
        if isinstance(answer, dict) and "error" in answer:
            if str(answer["error"]).startswith("Unauthorized"):
                raise refusal(self._address)
            words = without_key(answer["error"])[-2000:]
            raise RejectedError("server_error", f"it is an error:\n{words}")
        return answer

    def _encode(self, array: Any) -> dict[Any, object]:
        """GR00T changed this within version N1.7, and neither kind of server reads the other."""
        if self._wants_npy:
            file = io.BytesIO()
            np.save(file, array)
            return {"__ndarray_class__": True, "as_npy": file.getvalue()}
        layout = {b"type": array.dtype.str, b"kind": b"", b"shape": array.shape}
        return {b"nd": True, b"data": array.tobytes(), **layout}


def _connect(address: str) -> Any:
    parts = urlsplit(address)
    try:  # ZeroMQ itself never says that nobody is there
        place = parts.hostname, parts.port or _USUAL_PORT
        with socket.create_connection(place, CONNECT_TIME) as probe:
            host, port, *_ = probe.getpeername()
    except OSError as error:
        kind = NotListeningError if isinstance(error, ConnectionRefusedError) else NoServerError
        raise kind(f"no policy server answers at {address}: {describe_error(error)}") from None
    link: Any = zmq.Context.instance().socket(zmq.REQ)
    link.ipv6, link.maxmsgsize = ":" in host, LARGEST_ANSWER
    link.connect(f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}")
    return link


def _decode(fields: dict[Any, Any]) -> Any:
    """Neither way unpickles anything."""
    if "__ndarray_class__" in fields:
        return np.load(io.BytesIO(fields["as_npy"]), allow_pickle=False)
    if b"nd" in fields:
        return np.frombuffer(fields[b"data"], fields[b"type"]).reshape(fields.get(b"shape", ()))
    return fields
