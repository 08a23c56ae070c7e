"""What a program has sent in vain."""

from collections import Counter
from collections.abc import Callable


class Complaints:
    """Counts each cause on each topic, and logs only the first."""

    def __init__(self, warn: Callable[[str], object]) -> None:
        self._warn, self._counts = warn, Counter[str]()

    def add(self, topic: str, cause: str, message: str) -> None:
        key = f"{topic}: {cause}"
        self._counts[key] += 1
        if self._counts[key] == 1:
            self._warn(f"{topic}: {message}")

    def collect(self) -> dict[str, int]:
        """The counts so far. They then begin anew."""
        counts, self._counts = self._counts, Counter()
        return dict(counts)
