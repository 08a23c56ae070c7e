"""One request to a policy server before any episode, so that a wrong set-up is never a score."""

import threading
from collections.abc import Container
from contextlib import closing, suppress
from itertools import count, islice

from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.env.observations import Observer, state_at_rest
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import server_address
from t09_sim.robot.requests import RejectedError
from t09_sim.servers.connecting import open_link
from t09_sim.servers.link import Inputs, LinkLostError, NoServerError
from t09_sim.tasks.loading import LoadedTask

_FIRST_SEED = 2**31 - 1  # far from those that people choose, and within what NumPy takes
_MOST_SCENES = 3


class ServerTrial:
    """It is over once the server has answered well."""

    def __init__(self, options: SimOptions, scored_seeds: Container[int]) -> None:
        self._options, self._address = options, server_address(options.agent)
        seeds = (seed for seed in count(_FIRST_SEED, -1) if seed not in scored_seeds)
        self._seeds = list(islice(seeds, _MOST_SCENES))
        self._has_passed, self._patience = False, options.server_wait
        self._one_at_a_time = threading.Lock()

    def attempt(self) -> None:
        """Raises InputError with the server's own error. One that is down is left to an episode."""
        with self._one_at_a_time, suppress(NoServerError):
            if not self._has_passed:
                self._ask()
                self._has_passed = True

    def _ask(self) -> None:
        for seed in self._seeds:
            patience, self._patience = self._patience, 0.0  # it is waited for only once
            try:
                with closing(open_link(self._address, patience)) as link:
                    say(f"Trying the policy server at {self._address}, on an unscored scene")
                    inputs, instruction = _make_request(self._options, seed)
                    link.send([inputs] * (link.past_steps + 1), instruction)
                    link.receive()
                return
            except RejectedError as error:
                cause = f"its answer is rejected: {error}"
                break
            except LinkLostError as error:
                if not error.hung_up:
                    cause = f"it went away ({error}); its own log should say why"
                    break
                cause = "it hangs up without an answer"  # and perhaps only on this scene
        raise InputError(f"the policy server at {self._address} fails a trial request: {cause}")


def _make_request(options: SimOptions, seed: int) -> tuple[Inputs, str]:
    config = options.load_config()
    try:
        drawn = options.load_task(config).draw(seed, 0)
    except InputError:  # a user's task need not know every seed
        drawn = LoadedTask(config).draw(seed, 0)
    scene = drawn.scene.as_stored()
    state = state_at_rest(config, scene)
    with closing(Observer(options.image_size, options.state)) as observer:
        observer.begin(config, scene)
        return observer.policy_inputs(state, (seed, 0, 0)), drawn.instruction
