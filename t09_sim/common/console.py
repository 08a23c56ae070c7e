"""Messages and progress bars. They go to standard error, leaving standard output to results."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def reserve_stdout() -> None:
    """Keep standard output for `sys.stdout` alone: DDS and PhysX write their warnings there."""
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)


def progress_bar() -> "Progress":
    from rich import progress  # slow to import, and most runs show no bar
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        refresh_per_second=4,
    )


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with progress_bar() as bar:
        yield from bar.track(items, total=total, description=description)
