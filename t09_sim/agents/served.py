"""The agent that asks a policy server for chunks of setpoints, in openpi's protocol."""

import socket
import time
from pathlib import Path
from typing import Any

import numpy as np
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.connection import Connection
from websockets.uri import parse_uri

from t09_sim.client import Robot
from t09_sim.common.array_messages import pack, unpack
from t09_sim.common.console import say
from t09_sim.common.errors import T09Error, describe_error, shorten
from t09_sim.common.geometry import Array
from t09_sim.robot.policy_inputs import policy_inputs
from t09_sim.robot.requests import RejectedError, read_setpoints
from t09_sim.robot.setpoints import MOST_SETPOINTS, SETPOINT_NAMES

_GREETING_TIME, _ANSWER_TIME = 30.0, 900.0  # s
_LARGEST_ANSWER = 16 * 2**20  # bytes


def run_served_policy(
    address: str, image_size: int, chunk_steps: int, latency_log: Path | None
) -> int:
    """Returns the exit status. Raises T09Error if the server cannot be reached, or goes away."""
    with _connect(address) as server, Robot() as robot:
        try:
            while not robot.episode.ended and _can_move(robot):
                seen = robot.observe()
                images = {name: view.image for name, view in seen.cameras.items()}
                request = policy_inputs(seen.state, images, image_size)
                answer = _ask(server, request | {"prompt": robot.episode.instruction}, latency_log)
                robot.step(read_actions(answer)[: chunk_steps or None])
        except RejectedError as error:  # the policy's own doing, so its episode counts
            say(f"The policy server's answer is rejected: {error}")
            return 1
        except (OSError, WebSocketException) as error:
            raise T09Error(f"the policy server at {address} went away: {error}") from error
        robot.finish()
    return 0


def read_actions(data: bytes | str) -> Array:
    """The chunk in a server's answer. Raises RejectedError."""
    if isinstance(data, str):
        raise RejectedError("server_error", f"it is an error:\n{data[-2000:]}")
    try:
        answer = unpack(data)
    except ValueError as error:
        raise RejectedError(
            "not_msgpack", f"it is not msgpack as openpi sends it: {error}"
        ) from None
    if not isinstance(answer, dict) or "actions" not in answer:
        found = f"the keys {shorten(list(answer))}" if isinstance(answer, dict) else shorten(answer)
        raise RejectedError("no_actions", f'it must be a map with the key "actions", not {found}')
    rows, width = answer["actions"], len(SETPOINT_NAMES)
    if isinstance(rows, np.ndarray) and (
        rows.shape[1:] != (width,) or not 0 < len(rows) <= MOST_SETPOINTS
    ):
        wanted = f"(1 to {MOST_SETPOINTS}, {width})"
        raise RejectedError("shape", f"actions must have the shape {wanted}, not {rows.shape}")
    return read_setpoints(rows, "actions")


def _connect(address: str) -> Connection:
    try:
        uri = parse_uri(address)
        # With a socket of our own, no proxy of the user's environment comes between.
        link = socket.create_connection((uri.host, uri.port), _GREETING_TIME)
        link.settimeout(None)
        # openpi's server answers no ping while it thinks.
        server = connect(
            address, sock=link, compression=None, max_size=_LARGEST_ANSWER, ping_interval=None
        )
        server.recv(_GREETING_TIME)  # its metadata
    except (OSError, WebSocketException) as error:
        cause = describe_error(error) if getattr(error, "strerror", None) else error
        raise T09Error(f"no policy server answers at {address}: {cause}") from error
    return server


def _ask(server: Connection, request: dict[str, Any], log: Path | None) -> bytes | str:
    data, start = pack(request), time.perf_counter()
    server.send(data)
    answer = server.recv(_ANSWER_TIME)
    if log:
        with log.open("a") as lines:
            lines.write(f"{time.perf_counter() - start:.6f}\n")
    return answer


def _can_move(robot: Robot) -> bool:
    state = robot.state
    return not state.fallen and not 0 < state.budget.steps_max <= state.budget.steps_used
