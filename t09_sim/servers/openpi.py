"""The link to a server in openpi's protocol."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus

from websockets.exceptions import ConnectionClosedOK, InvalidStatus, WebSocketException
from websockets.sync.client import connect
from websockets.uri import parse_uri

from t09_sim.common.array_messages import pack, unpack
from t09_sim.common.errors import InputError, describe_error, shorten
from t09_sim.common.geometry import Array
from t09_sim.robot.requests import RejectedError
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

_LINK_ERRORS = (OSError, WebSocketException)
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_NOT_YET = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE)  # from a proxy in front of it


class OpenpiLink:
    """A `Link` over a websocket."""

    def __init__(self, address: str) -> None:
        try:
            self.past_steps = _read_past_steps(self._connect(address))
        except _LINK_ERRORS as error:
            status = error.response.status_code if isinstance(error, InvalidStatus) else 0
            if status in _REFUSALS:
                raise refusal(address) from None
            # Docker and ssh accept a connection for a port behind which nothing listens yet.
            is_cut = any(
                isinstance(it, ConnectionError | EOFError) for it in (error, error.__cause__)
            )
            is_early = is_cut or status in _NOT_YET
            cause = describe_error(error) if getattr(error, "strerror", None) else error
            kind = NotListeningError if is_early else NoServerError
            raise kind(f"no policy server answers at {address}: {without_key(cause)}") from None

    def send(self, moments: Sequence[Inputs], instruction: str) -> None:
        *past, now = moments
        with _noticing_loss():
            self._socket.send(
                pack(now | {"prompt": instruction} | ({"past": past} if past else {}))
            )

    def receive(self) -> Array:
        with _noticing_loss():
            answer = self._socket.recv(ANSWER_TIME)
        return read_actions(answer)

    def close(self) -> None:
        self._socket.close()

    def _connect(self, address: str) -> bytes | str:
        """Returns the server's metadata."""
        uri, key = parse_uri(address), read_key()
        # With a socket of our own, no proxy of the user's environment comes between, and no
        # redirect takes the key elsewhere.
        link = socket.create_connection((uri.host, uri.port), CONNECT_TIME)
        link.settimeout(None)
        # While openpi's server thinks, also for another client, it answers no ping and no greeting.
        self._socket = connect(
            address,
            sock=link,
            additional_headers={"Authorization": f"Api-Key {key}"} if key else None,
            compression=None,
            max_size=LARGEST_ANSWER,
            ping_interval=None,
            open_timeout=ANSWER_TIME,
        )
        return self._socket.recv(ANSWER_TIME)


@contextmanager
def _noticing_loss() -> Iterator[None]:
    try:
        yield
    except _LINK_ERRORS as error:
        hung_up = isinstance(error, ConnectionClosedOK)
        raise LinkLostError(without_key(error), hung_up=hung_up) from None


def _read_past_steps(greeting: bytes | str) -> int:
    steps = 0
    with suppress(ValueError, AttributeError):  # a server's metadata can be anything
        steps = unpack(greeting).get("past_steps", 0) if isinstance(greeting, bytes) else 0
    if not (isinstance(steps, int) and 0 <= steps <= MOST_PAST_STEPS):
        raise InputError(
            f"a policy server's past_steps must be from 0 to {MOST_PAST_STEPS}, not "
            f"{shorten(steps)}"
        )
    return steps


def read_actions(data: bytes | str) -> Array:
    """The chunk in a server's answer. Raises RejectedError."""
    if isinstance(data, str):
        raise RejectedError("server_error", f"it is an error:\n{without_key(data)[-2000:]}")
    try:
        answer = unpack(data)
    except ValueError as error:
        raise RejectedError(
            "not_msgpack", f"it is not msgpack as openpi sends it: {error}"
        ) from None
    if not isinstance(answer, dict) or "actions" not in answer:
        found = f"the keys {list(answer)}" if isinstance(answer, dict) else repr(answer)
        raise RejectedError(
            "no_actions", f'it must be a map with the key "actions", not {without_key(found)[:70]}'
        )
    return read_chunk(answer["actions"])
