"""An environment in another Python, for a trainer whose own Python lacks the engine."""

from contextlib import suppress
from typing import Any

import gymnasium

from t09_sim.common.answering import AnsweringProcess, answer_questions
from t09_sim.common.errors import T09Error, exit_at_once
from t09_sim.env.gymnasium_env import T09Env

_COPIED = ("observation_space", "action_space", "metadata", "budget_steps")


class EnvProcess(gymnasium.Env[Any, Any]):
    """`arguments` are those of `T09Env`."""

    budget_steps: int

    def __init__(self, python: str, arguments: dict[str, Any]) -> None:
        command = [python, "-P", "-m", __name__]
        self._process = AnsweringProcess("the environment's process", command)
        for name, value in self._process.ask("open", arguments).items():
            setattr(self, name, value)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        return self._process.ask("reset", {"seed": seed, "options": options})

    def step(self, action: Any) -> Any:
        return self._process.ask("step", {"action": action})

    def close(self) -> None:
        with suppress(T09Error, ValueError):  # it has ended, or has been closed
            self._process.ask("close", {})
        self._process.close()


class _Host:
    _env: T09Env

    def answer(self, method: str, arguments: dict[str, Any]) -> object:
        try:
            if method != "open":
                return getattr(self._env, method)(**arguments)
            self._env = T09Env(**arguments)
            return {name: getattr(self._env, name) for name in _COPIED}
        except (T09Error, gymnasium.error.Error) as error:
            return error


if __name__ == "__main__":
    answer_questions(_Host().answer)
    exit_at_once(0)
