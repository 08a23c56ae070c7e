"""Making sure that processes end: when asked, and when whoever started them is gone."""

import ctypes
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from contextlib import suppress

import psutil

OWNER_VARIABLE = "T09_OWNER_PID"
_GRACE = 15.0  # s between a stop request and a forced exit


def owned_environment(owner: int | None = None) -> dict[str, str]:
    """What a child needs in its environment to follow its owner, this process, into death."""
    return {OWNER_VARIABLE: str(owner or os.getpid())}


def follow_owner() -> None:
    """Send ourselves SIGTERM once the owner has died, however it did."""
    owner = os.environ.pop(OWNER_VARIABLE, None)

    def watch(pid: int) -> None:
        try:
            select.select([os.pidfd_open(pid)], [], [])
        except (OSError, AttributeError):  # gone already, or a system without pidfd
            while os.getppid() == pid:
                time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)
        _exit_later()

    if owner:
        threading.Thread(target=watch, args=(int(owner),), daemon=True).start()


class StopRequest:
    """True once SIGINT, SIGTERM or SIGHUP has come, or the owner has died."""

    def __init__(self) -> None:
        self._requested = False
        signal.signal(signal.SIGINT, self._request)
        signal.signal(signal.SIGTERM, self._request)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            signal.signal(signal.SIGHUP, self._request)
        follow_owner()

    def __bool__(self) -> bool:
        return self._requested

    def _request(self, _signal: int, _frame: object) -> None:
        if not self._requested:
            self._requested = True
            threading.Thread(target=_exit_later, daemon=True).start()


def _exit_later() -> None:
    time.sleep(_GRACE)
    teller = threading.Thread(target=_tell_of_hang, daemon=True)  # the output may be what is stuck
    teller.start()
    teller.join(1)
    end_processes(psutil.Process().children(recursive=True), patience=0)
    os._exit(1)


def _tell_of_hang() -> None:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    place = "".join(traceback.format_stack(frame))
    cause = f"process {os.getpid()} had not stopped {_GRACE:g} s after it was asked to"
    with suppress(OSError):  # whoever read our output may be gone
        print(f"t09: error: {cause}. It was here:\n{place}", file=sys.stderr, flush=True)


def end_processes(processes: Iterable[psutil.Process], patience: float = 3.0) -> None:
    """SIGTERM, and SIGKILL for those that are still there after `patience` seconds."""
    running = list(processes)
    for number, wait in ((signal.SIGTERM, patience), (signal.SIGKILL, 2.0)):
        for process in running:
            with suppress(psutil.Error):
                process.send_signal(number)
        deadline = time.monotonic() + wait
        while (running := list(filter(is_alive, running))) and time.monotonic() < deadline:
            time.sleep(0.02)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent dies, so that none slips away."""
    set_child_subreaper = 36
    ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)
