"""Processes that share out work, and never outlive the one that has started them."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from t09_sim.common.capacity import keep_freed_memory, usable_cores, usable_memory
from t09_sim.common.lifetime import follow_owner, owned_environment

_MEMORY_OF_A_WORKER = 10**9


def usual_workers() -> int:
    """One for each core, as far as memory goes."""
    return max(1, min(usable_cores(), usable_memory() // _MEMORY_OF_A_WORKER))


def drawing_on(cores: int) -> dict[str, str]:
    """The environment of a worker that has so many for drawing. With 0, Mesa uses its caller's."""
    return {"LP_NUM_THREADS": str(cores if cores > 1 else 0), "OPENCV_FOR_THREADS_NUM": "1"}


@contextmanager
def worker_pool(
    workers: int, defaults: Mapping[str, str] | None = None
) -> Iterator[ProcessPoolExecutor]:
    """`defaults` are for their environment. An exception in the block ends them at once."""
    # Not copies of this process, which may have threads, and could then not draw.
    context, others = multiprocessing.get_context("spawn"), multiprocessing.active_children()
    with ProcessPoolExecutor(workers, context, _start, (os.getpid(), defaults or {})) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - set(others):
                worker.kill()
            raise


def _start(owner: int, defaults: Mapping[str, str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a Ctrl-C is for its owner
    os.environ.update({**defaults, **os.environ, **owned_environment(owner)})
    follow_owner()
    keep_freed_memory()
