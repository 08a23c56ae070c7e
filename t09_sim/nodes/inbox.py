"""Hands work from the ROS threads to the one thread that owns the simulator."""

import queue
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.executors import Executor
from rclpy.task import Future


class Inbox:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()

    def submit(self, executor: Executor, job: Callable[[], Any]) -> Future:
        """A future of the job's value, for a callback of `executor` to await. None if it raised."""
        future = Future(executor=executor)

        def run() -> None:
            value = None
            try:
                value = job()
            finally:
                future.set_result(value)
                executor.wake()

        self._jobs.put(run)
        return future

    def run_next(self, timeout: float) -> bool:
        with suppress(queue.Empty):
            self._jobs.get(timeout=timeout)()
            return True
        return False
