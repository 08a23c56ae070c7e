"""How much of this machine a process may use. In a container, that is less than it can see."""

import ctypes
import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

_LIMITS = Path("/sys/fs/cgroup")


def usable_cores(limits: Path = _LIMITS) -> int:
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):  # there is no limit, or it is "max"
        quota, period = map(int, (limits / "cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


def usable_memory(limits: Path = _LIMITS) -> int:
    """In bytes."""
    available = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        return min(available, int((limits / "memory.max").read_text()))
    return available


def keep_freed_memory() -> None:
    """For our own processes. The C library would hand each image's memory back to the system."""
    trim_threshold, mmap_threshold = -1, -3
    library = ctypes.CDLL(None)
    library.mallopt(trim_threshold, 64 * 2**20)
    library.mallopt(mmap_threshold, 16 * 2**20)
