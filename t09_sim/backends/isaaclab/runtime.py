"""Starting Isaac Lab's runtime, without giving it this process's signals and exit status."""

import signal
from contextlib import ExitStack
from typing import Any

from isaaclab.app import launch_simulation

# Closing Kit ends the process with status 0, before any verdict is printed, and so does letting it
# be collected. So the runtime stays up until our programs leave, which they do by os._exit.
_RUNNING = ExitStack()


def start_runtime(profile: Any, arguments: dict[str, Any]) -> None:
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        _RUNNING.enter_context(launch_simulation(profile, arguments))
    finally:
        for number, handler in handlers.items():  # Kit puts in its own
            signal.signal(number, handler)
