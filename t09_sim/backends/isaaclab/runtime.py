"""Starting Isaac Lab's runtime, without giving it this process's signals and exit status."""

import ctypes
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from isaaclab.app import launch_simulation

# Closing Kit ends the process with status 0, before any verdict is printed, and so does letting it
# be collected. So the runtime stays up until our programs leave, which they do by os._exit.
_RUNNING = ExitStack()
_SET_TIMER_SLACK = 29  # of prctl
_SLACK_NS, _DEFAULT_SLACK = 2_000_000, 0


@contextmanager
def relaxed_timers() -> Iterator[None]:
    """Lets new threads oversleep by 2 ms: without Kit, one would poll 17,000 times a second."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_SET_TIMER_SLACK, _SLACK_NS, 0, 0, 0)
    try:
        yield
    finally:
        prctl(_SET_TIMER_SLACK, _DEFAULT_SLACK, 0, 0, 0)


def start_runtime(profile: Any, arguments: dict[str, Any]) -> None:
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        _RUNNING.enter_context(launch_simulation(profile, arguments))
    finally:
        for number, handler in handlers.items():  # Kit puts in its own
            signal.signal(number, handler)
