"""An environment in another Python, for a trainer whose own Python lacks the engine."""

import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any, cast

import gymnasium

from t09_sim.common.console import reserve_stdout
from t09_sim.common.errors import T09Error, exit_at_once
from t09_sim.env.gymnasium_env import T09Env

_COPIED = ("observation_space", "action_space", "metadata", "budget_steps")


class EnvProcess(gymnasium.Env[Any, Any]):
    """`arguments` are those of `T09Env`. Its process ends when its input closes."""

    budget_steps: int

    def __init__(self, python: str, arguments: dict[str, Any]) -> None:
        self._process = subprocess.Popen(
            [python, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        for name, value in self._call("open", **arguments).items():
            setattr(self, name, value)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        return self._call("reset", seed=seed, options=options)

    def step(self, action: Any) -> Any:
        return self._call("step", action=action)

    def close(self) -> None:
        with suppress(T09Error, ValueError):  # it has ended, or has been closed
            self._call("close")
        with suppress(OSError, ValueError):
            self._process.communicate()

    def _call(self, method: str, **arguments: object) -> Any:
        orders, answers = (
            cast(IO[bytes], self._process.stdin),
            cast(IO[bytes], self._process.stdout),
        )
        try:
            pickle.dump((method, arguments), orders)
            orders.flush()
            answer = pickle.load(answers)
        except (OSError, EOFError) as error:
            raise T09Error("the environment's process has ended; the cause is above") from error
        if isinstance(answer, Exception):
            raise answer
        return answer


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a Ctrl-C is for its owner
    reserve_stdout()
    with suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                if method == "open":
                    env = T09Env(**arguments)
                    answer: object = {name: getattr(env, name) for name in _COPIED}
                else:
                    answer = getattr(env, method)(**arguments)
            except (T09Error, gymnasium.error.Error) as error:
                answer = error
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
    exit_at_once(0)
