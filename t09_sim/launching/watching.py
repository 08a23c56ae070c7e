"""The process that shows a running episode in the browser. The agent is not told its address."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from t09_sim.common.faults import FAULT_VARIABLE
from t09_sim.common.lifetime import owned_environment
from t09_sim.env.options import SimOptions

RUN_IS_OVER = signal.SIGUSR1  # the viewer then ends as soon as nobody is watching


def view_command(options: SimOptions, out: Path) -> tuple[list[str], dict[str, str]]:
    """With what it adds to the environment: a viewer's failure is none of the run's."""
    address = f"--host={options.view_host}", f"--port={options.view_port}"
    words = [sys.executable, "-P", "-m", "t09_sim", "view", str(out.absolute()), *address]
    return [*words, "--follow"], owned_environment() | {FAULT_VARIABLE: ""}


@contextmanager
def watching(options: SimOptions) -> Iterator[SimOptions]:
    """For a caller whose launch writes to a log. Yields the options for that launch.

    After the block, it waits for as long as someone has the view open.
    """
    if not options.view:
        yield options
        return
    words, environment = view_command(options, Path(options.out))
    with subprocess.Popen(words, env=os.environ | environment) as viewer:
        try:
            yield options.model_copy(update={"view": False, "max_speed": options.max_speed or 1.0})
            sys.stdout.flush()
            viewer.send_signal(RUN_IS_OVER)
            with suppress(KeyboardInterrupt):
                viewer.wait()
        finally:
            viewer.terminate()
