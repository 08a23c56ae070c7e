"""Holding a loop to the wall clock."""

import time

_MAX_BACKLOG = 0.2  # s; after a longer pause the loop starts afresh, and does not race to catch up


class Pacing:
    def __init__(self, rate: float) -> None:
        """`rate` is in turns a second; 0 is no limit."""
        self._period = 1 / rate if rate else 0.0
        self._next = 0.0

    def wait(self) -> None:
        if self._period:
            now = time.monotonic()
            self._next = (now if now - self._next > _MAX_BACKLOG else self._next) + self._period
            time.sleep(max(self._next - now, 0))
