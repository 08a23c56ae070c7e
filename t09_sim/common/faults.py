"""Carries a failure from the process that had it to those that write results and exit statuses.

Whoever starts processes opens a `FaultLog` and passes on its environment. They call `report_fault`.
The log is a file in memory, so it works on a full disk and goes away with its owner.
"""

import json
import os
import signal
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

FAULT_VARIABLE = "T09_FAULT_LOG"
_NAME = "t09-faults"
_READ_AT_MOST = 2**16


@dataclass(frozen=True)
class Fault:
    """Why a process could not do its job, and the exit status that this calls for."""

    message: str
    status: int = 1


class FaultLog:
    """The faults of a family of processes. The first is the cause, and the rest follow from it."""

    def __init__(self, *, join: bool = False) -> None:
        """With `join`, it is the log that this process reports to, if there is one."""
        path = _inherited_log() if join else None
        self._file = None if path else os.fdopen(os.memfd_create(_NAME), "rb")
        self._path = path or Path(f"/proc/{os.getpid()}/fd/{self._file and self._file.fileno()}")

    @property
    def environment(self) -> dict[str, str]:
        return {FAULT_VARIABLE: str(self._path)}

    def add(self, fault: Fault) -> None:
        _append(self._path, fault)

    def first(self) -> Fault | None:
        return _read_first(self._path)

    def close(self) -> None:
        if self._file:
            self._file.close()


def report_fault(message: str, status: int = 1) -> None:
    """Tell whoever started this process, if they listen."""
    if path := _inherited_log():
        _append(path, Fault(message, status))


def withdraw_faults() -> None:
    """For a process that has tried again and succeeded."""
    if path := _inherited_log():
        with suppress(OSError):
            path.write_bytes(b"")


def has_fault() -> bool:
    """Whether one of this run's processes has failed."""
    path = _inherited_log()
    return bool(path and _read_first(path))


def with_cause(message: str) -> str:
    """The message, and the fault of another process that led to it, if one was reported."""
    path = _inherited_log()
    fault = path and _read_first(path)
    return f"{message}: {fault.message}" if fault else message


def describe_exit(name: str, status: int) -> str:
    """`status` is as subprocess gives it, so negative for a signal."""
    if status >= 0:
        return f"the {name} exited with status {status}"
    return f"the {name} was stopped by signal {-status} ({signal.strsignal(-status)})"


def _inherited_log() -> Path | None:
    path = Path(os.environ.get(FAULT_VARIABLE, ""))
    with suppress(OSError):  # once its owner is gone, the path can lead to anything
        if str(path.readlink()).startswith(f"/memfd:{_NAME}"):
            return path
    return None


def _append(path: Path, fault: Fault) -> None:
    with suppress(OSError), path.open("a") as log:
        log.write(json.dumps(asdict(fault)) + "\n")


def _read_first(path: Path) -> Fault | None:
    with suppress(OSError, ValueError, TypeError), path.open("rb") as log:
        return Fault(**json.loads(log.readline(_READ_AT_MOST)))
    return None
