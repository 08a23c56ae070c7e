"""One request to a policy server before any episode, so that a wrong set-up is never a score."""

import threading
from collections.abc import Container
from contextlib import closing, suppress
from itertools import count, islice

from websockets.exceptions import ConnectionClosedOK

from t09_sim.common.array_messages import pack
from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.env.observations import Observer, state_at_rest
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import server_address
from t09_sim.robot.policy_server import (
    ANSWER_TIME,
    LINK_ERRORS,
    NoServerError,
    connect_to_server,
    read_actions,
)
from t09_sim.robot.requests import RejectedError
from t09_sim.tasks.loading import LoadedTask

_FIRST_SEED = 2**31 - 1  # far from those that people choose, and within what NumPy takes
_MOST_SCENES = 3


class ServerTrial:
    """It is over once the server has answered well."""

    def __init__(self, options: SimOptions, scored_seeds: Container[int]) -> None:
        self._options, self._address = options, server_address(options.agent)
        seeds = (seed for seed in count(_FIRST_SEED, -1) if seed not in scored_seeds)
        self._seeds = list(islice(seeds, _MOST_SCENES))
        self._has_passed = False
        self._one_at_a_time = threading.Lock()

    def attempt(self) -> None:
        """Raises InputError with the server's own error. One that is down is left to an episode."""
        with self._one_at_a_time, suppress(NoServerError):
            if not self._has_passed:
                self._ask()
                self._has_passed = True

    def _ask(self) -> None:
        for seed in self._seeds:
            try:
                with connect_to_server(self._address) as server:
                    say(f"Trying the policy server at {self._address}, on an unscored scene")
                    server.send(_make_request(self._options, seed))
                    read_actions(server.recv(ANSWER_TIME))
                return
            except ConnectionClosedOK:  # with no error of its own, so perhaps only on this scene
                cause = "it hangs up without an answer"
            except RejectedError as error:
                cause = f"its answer is rejected: {error}"
                break
            except LINK_ERRORS as error:
                cause = f"it went away ({error}); its own log should say why"
                break
        raise InputError(f"the policy server at {self._address} fails a trial request: {cause}")


def _make_request(options: SimOptions, seed: int) -> bytes:
    config = options.load_config()
    try:
        drawn = options.load_task(config).draw(seed, 0)
    except InputError:  # a user's task need not know every seed
        drawn = LoadedTask(config).draw(seed, 0)
    scene = drawn.scene.as_stored()
    state = state_at_rest(config, scene)
    with closing(Observer(config, scene, options.image_size)) as observer:
        inputs = observer.policy_inputs(state, (seed, 0, 0))
    return pack(inputs | {"prompt": drawn.instruction})
