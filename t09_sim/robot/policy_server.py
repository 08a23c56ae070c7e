"""The link to a policy server, in openpi's protocol."""

import socket

import numpy as np
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.connection import Connection
from websockets.uri import parse_uri

from t09_sim.common.array_messages import unpack
from t09_sim.common.errors import T09Error, describe_error, shorten
from t09_sim.common.geometry import Array
from t09_sim.robot.requests import RejectedError, read_setpoints
from t09_sim.robot.setpoints import MOST_SETPOINTS, SETPOINT_NAMES

ANSWER_TIME = 900.0  # s
LINK_ERRORS = (OSError, WebSocketException)
_CONNECT_TIME = 30.0  # s
_LARGEST_ANSWER = 16 * 2**20  # bytes


class NoServerError(T09Error):
    """Nothing that speaks the protocol answers at an address."""


def connect_to_server(address: str) -> Connection:
    try:
        uri = parse_uri(address)
        # With a socket of our own, no proxy of the user's environment comes between.
        link = socket.create_connection((uri.host, uri.port), _CONNECT_TIME)
        link.settimeout(None)
        # While openpi's server thinks, also for another client, it answers no ping and no greeting.
        server = connect(
            address,
            sock=link,
            compression=None,
            max_size=_LARGEST_ANSWER,
            ping_interval=None,
            open_timeout=ANSWER_TIME,
        )
        server.recv(ANSWER_TIME)  # its metadata
    except LINK_ERRORS as error:
        cause = describe_error(error) if getattr(error, "strerror", None) else error
        raise NoServerError(f"no policy server answers at {address}: {cause}") from error
    return server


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
