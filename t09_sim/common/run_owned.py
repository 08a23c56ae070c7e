"""Runs a program so that neither it nor its children outlive the process that started this.

python -m t09_sim.common.run_owned PROGRAM [ARGUMENT ...]

The status is the program's, as a shell gives it. Death by a signal is always this process's own.
"""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from errno import ENOENT, ENOEXEC

import psutil

from t09_sim.common.errors import T09Error, exit_at_once, report_errors
from t09_sim.common.faults import describe_exit
from t09_sim.common.lifetime import StopRequest, adopt_orphans, end_processes


def main() -> int:
    stop = StopRequest()
    adopt_orphans()
    try:
        # In a session of its own, so that a script's `kill 0` ends nothing of ours.
        program = subprocess.Popen(sys.argv[1:], start_new_session=True)
    except OSError as error:
        hint = "; check its #! line and line endings" if error.errno in (ENOENT, ENOEXEC) else ""
        raise T09Error(f"cannot start {sys.argv[1]}: {error.strerror}{hint}") from error
    while program.poll() is None and not stop:
        time.sleep(0.05)
    end_processes(psutil.Process().children(recursive=True))
    status = program.wait()
    if stop:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    if status < 0 and -status != signal.SIGTERM:  # as a shell would; a crash leaves no other trace
        with suppress(OSError):
            print(f"t09: {describe_exit('program', status)}", file=sys.stderr, flush=True)
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    exit_at_once(report_errors(main))
