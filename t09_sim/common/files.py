"""Reading text as people save it, and writing files that appear whole or not at all."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError


def decode_text(data: bytes) -> str:
    """UTF-8, 16 or 32, with or without a byte order mark. Raises UnicodeDecodeError."""
    return data.decode(json.detect_encoding(data))


def read_user_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"{path} is too large: the limit is {max_bytes // 1024} KB")
        text = decode_text(data)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: not UTF-8 or UTF-16; save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def staged(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` if the block succeeds.

    With `overwrite=False` the first writer wins, and later ones get FileExistsError.
    """
    temporary = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield temporary
        if not overwrite:
            try:
                os.link(temporary, path)
                return
            except FileExistsError:
                raise
            except OSError:  # a file system without hard links
                if path.exists():
                    raise FileExistsError(path) from None
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_bytes(
    path: Path, data: bytes, *, overwrite: bool = True, reserve: Path | None = None
) -> None:
    """It is written over the file `reserve`, whose room no other writer can then take."""
    with staged(path, overwrite=overwrite) as temporary:
        if reserve:
            with suppress(FileNotFoundError):
                reserve.rename(temporary)
        temporary.touch()
        with temporary.open("r+b") as file:
            file.write(data)
            file.truncate()


def write_json(
    path: Path, value: object, *, overwrite: bool = True, reserve: Path | None = None
) -> None:
    text = json.dumps(value, indent=2, allow_nan=False) + "\n"
    write_bytes(path, text.encode(), overwrite=overwrite, reserve=reserve)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def read_json_lines(path: Path, parse: Callable[[bytes], Any] = json.loads) -> Iterator[Any]:
    """The rows of a log of ours, without a last line that its writer has not finished."""
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.endswith(b"\n"):
                    try:
                        yield parse(line)
                    except ValueError as error:
                        raise InputError(f"{path}, line {number}: not valid JSON") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_end(log: Path, most_bytes: int) -> str:
    """Nothing if there is no such file."""
    with suppress(OSError), log.open("rb") as file:
        start = file.seek(max(log.stat().st_size - most_bytes, 0))
        text = file.read().decode(errors="replace")
        return f"[...]{text}" if start else text
    return ""


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
