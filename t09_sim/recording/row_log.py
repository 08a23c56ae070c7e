"""A log that holds only whole rows, even after the disk has filled up."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path

from pydantic_core import to_json


class RowLog:
    """Appends rows to a file. A row that does not fit is taken back, and raises OSError."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("ab", buffering=0)

    def add_json(self, row: object, separators: tuple[str, str] | None = None) -> None:
        self._add(json.dumps(row, separators=separators) + "\n")

    def add_numbers(self, row: object) -> None:
        """JSON too, several times as fast, for a row whose numbers are finite."""
        self._add(to_json(row).decode() + "\n")

    def add_csv(self, cells: Iterable[object]) -> None:
        line = io.StringIO()
        csv.writer(line).writerow(cells)
        self._add(line.getvalue())

    def close(self) -> None:
        self._file.close()

    def _add(self, line: str) -> None:
        rest, start = line.encode(), self._file.tell()
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self._file.truncate(self._file.seek(start))
            raise OSError(error.errno, error.strerror, str(self._path)) from None
