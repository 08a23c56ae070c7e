"""Keeps simulated time from running ahead of the wall clock, and measures how it keeps up."""

import time


class WallPace:
    """For one episode, at `speed` times real time; 0 has no limit."""

    def __init__(self, speed: float, most_backlog: float = 0.2) -> None:
        """After a delay of more than `most_backlog` seconds, steps do not race to catch up."""
        self._speed, self._most_backlog, self._due = speed, most_backlog, 0.0
        self._simulated = self._wall = 0.0
        self._last: float | None = None

    @property
    def factor(self) -> float | None:
        """Simulated seconds for each real one, apart from pauses."""
        return self._simulated / self._wall if self._wall else None

    def pause(self) -> None:
        self._last = None

    def wait(self, simulated: float) -> None:
        """After so many simulated seconds."""
        if not self._speed:
            return
        now = time.monotonic()
        if self._last is None or now - self._due > self._most_backlog:
            self._due = now
        self._due += simulated / self._speed
        time.sleep(max(self._due - now, 0))
        last, self._last = self._last, max(self._due, now)
        if last is not None:
            self._simulated += simulated
            self._wall += self._last - last
