"""What the links to both kinds of server have in common."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Array
from t09_sim.robot.requests import RejectedError, read_setpoints
from t09_sim.robot.setpoints import MOST_SETPOINTS, SETPOINT_NAMES

ANSWER_TIME, CONNECT_TIME = 900.0, 30.0  # s
LARGEST_ANSWER = 16 * 2**20  # bytes
MOST_PAST_STEPS = 100
Inputs = dict[str, Any]  # of one moment, as `policy_inputs` gives them


class NoServerError(T09Error):
    """Nothing that speaks the protocol answers at an address."""


class NotListeningError(NoServerError):
    """The server may still be loading."""


class LinkLostError(T09Error):
    """The server went away. If it `hung_up`, it did so without any error of its own."""

    def __init__(self, cause: object, *, hung_up: bool = False) -> None:
        super().__init__(str(cause))
        self.hung_up = hung_up


class Link(Protocol):
    """For one episode. Sending and receiving raise LinkLostError."""

    past_steps: int  # how many earlier steps' inputs the server wants beside the present one's

    def send(self, moments: Sequence[Inputs], instruction: str) -> None:
        """One for each of those steps, and the present one last."""

    def receive(self) -> Array:
        """The chunk of setpoints. Raises RejectedError for a bad answer."""

    def close(self) -> None: ...


def read_chunk(rows: object) -> Array:
    width = len(SETPOINT_NAMES)
    if isinstance(rows, np.ndarray) and (
        rows.shape[1:] != (width,) or not 0 < len(rows) <= MOST_SETPOINTS
    ):
        wanted = f"(1 to {MOST_SETPOINTS}, {width})"
        raise RejectedError("shape", f"actions must have the shape {wanted}, not {rows.shape}")
    return read_setpoints(rows, "actions")
