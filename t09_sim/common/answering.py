"""A child process that answers questions, which go back and forth as pickles."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, cast

from t09_sim.common.console import reserve_stdout
from t09_sim.common.errors import T09Error


class AnsweringProcess:
    """`command` calls `answer_questions`. It ends with its input, and so with this process."""

    def __init__(self, name: str, command: Sequence[str]) -> None:
        self._name = name
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._questions = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def ask(self, *question: object) -> Any:
        """An answer that is an exception is raised."""
        try:
            pickle.dump(question, self._questions)
            self._questions.flush()
            answer = pickle.load(self._answers)
        except (OSError, EOFError) as error:
            raise T09Error(f"{self._name} has ended; the cause is above") from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()  # a fork of this process may hold its input open
        with suppress(OSError, ValueError):  # it has ended, or has been closed
            self._process.communicate()


def answer_questions(answer: Callable[..., object]) -> None:
    """The child's side. It returns when there are no more."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a Ctrl-C is for its owner
    reserve_stdout()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
