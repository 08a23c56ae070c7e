"""A log file that a program which prints without end cannot grow without end."""

import io
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

LOG_LIMIT = 10 * 10**6
_TAIL = 64 * 10**3  # the end is kept too, because that is where a traceback is
_LAST_WORDS_WAIT = 5.0


class CappedLog:
    """Copies a pipe into a file, on a thread of its own. `echo` is given each piece that fits."""

    def __init__(
        self,
        pipe: io.BufferedReader,
        path: Path,
        echo: Callable[[bytes], object] = lambda _chunk: None,
    ) -> None:
        self._pipe, self._path, self._echo = pipe, path, echo
        self._append(b"")
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._thread.start()

    def finish(self) -> None:
        """Call this once the writers have ended."""
        self._thread.join(_LAST_WORDS_WAIT)

    def _copy(self) -> None:
        room, tail = LOG_LIMIT, b""
        with self._pipe:
            while chunk := self._pipe.read1(_TAIL):
                kept, over = chunk[:room], chunk[room:]
                room -= len(kept)
                if kept:
                    self._append(kept)
                    self._echo(kept)
                if over and not tail:
                    notice = f"capped at {LOG_LIMIT // 10**6} MB; only the last {_TAIL // 1000} KB"
                    self._append(f"\n[t09: this log is {notice} follow]\n".encode())
                tail = (tail + over)[-_TAIL:]
        self._append(tail)

    def _append(self, data: bytes) -> None:
        with suppress(OSError), self._path.open("ab") as log:  # a full disk must not block a writer
            log.write(data)
