"""The folder that a file agent shares with us. The agent can put anything into it, links too.

So all goes through a descriptor of the folder, and no link is ever followed.
"""

import os
import re
import shutil
import stat
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from t09_sim.common.errors import InputError
from t09_sim.common.files import decode_text
from t09_sim.robot.commands import MAX_COMMAND_BYTES, RejectedError, parse_object

_OWN_NAMES = re.compile(
    r"(instruction|manual)\.txt|(ready|result|cmd_\d+)\.json|obs_\d+|cam_\w+\.png|(obs|state)\.json"
)
_WRITING_PATIENCE = 10.0  # s for which an unfinished command may stay as it is
_SETTLING_TIME = 0.3  # s, for one that looks finished but is not valid
_LARGEST_COPY = 64 * 2**20


def check_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"the live folder {path} must be new or empty")


class LiveFolder:
    def __init__(self, path: Path) -> None:
        check_unused(path)
        try:
            path.mkdir(parents=True, exist_ok=True)
            # Files are made whole beside the folder, which only ever holds the listed names.
            self._staging = Path(
                tempfile.mkdtemp(prefix=".t09-staging-", dir=path.resolve().parent)
            )
        except OSError as error:
            raise InputError(f"cannot write to {path} and beside it: {error.strerror}") from error
        self._folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        self._last_seen: tuple[bytes, float] | None = None
        if os.fstat(self._folder).st_dev != self._staging.stat().st_dev:
            self.close()
            raise InputError(f"{path} is a mount point; use a folder inside it as the live folder")

    def close(self) -> None:
        os.close(self._folder)
        shutil.rmtree(self._staging, ignore_errors=True)

    def put(self, name: str, content: bytes | Mapping[str, bytes]) -> None:
        """A file, or a folder of files. It appears whole, in place of whatever had its name."""
        staged = self._staging / name
        if isinstance(content, bytes):
            staged.write_bytes(content)
        else:
            staged.mkdir()
            for file, data in content.items():
                (staged / file).write_bytes(data)
        with suppress(FileNotFoundError):
            try:
                os.unlink(name, dir_fd=self._folder)
            except IsADirectoryError:
                shutil.rmtree(name, dir_fd=self._folder)
        os.rename(staged, name, dst_dir_fd=self._folder)

    def take_command(self, name: str) -> str | None:
        """The text of a command file, or None if it has yet to come. Raises RejectedError."""
        data = _read_plain_file(name, self._folder, MAX_COMMAND_BYTES + 1)
        if data is None:
            return None
        if len(data) > MAX_COMMAND_BYTES:
            raise RejectedError("too_large", f"{name} has more than {MAX_COMMAND_BYTES} bytes")
        try:
            parse_object(text := decode_text(data))
        except UnicodeDecodeError:
            if self._may_still_grow(name, data, _WRITING_PATIENCE):
                return None
            raise RejectedError("not_json", f"{name} is neither UTF-8 nor UTF-16") from None
        except RejectedError as rejection:
            unfinished = not text.strip() or text.count("{") > text.count("}")
            patience = _WRITING_PATIENCE if unfinished else _SETTLING_TIME
            if rejection.reason == "not_json" and self._may_still_grow(name, data, patience):
                return None
            raise
        return text

    def copy_to(self, target: Path) -> None:
        _copy_plain_files(self._folder, target, depth=1)

    def _may_still_grow(self, name: str, data: bytes, patience: float) -> bool:
        if self._last_seen is None or self._last_seen[0] != name.encode() + data:
            self._last_seen = name.encode() + data, time.monotonic()
        return time.monotonic() - self._last_seen[1] < patience


def _read_plain_file(name: str, folder: int, limit: int) -> bytes | None:
    refusal = RejectedError("not_a_file", f"{name} must be a plain, readable file, and no link")
    try:
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except FileNotFoundError:
        return None
    except OSError:
        raise refusal from None
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise refusal
        return os.read(descriptor, limit)
    finally:
        os.close(descriptor)


def _copy_plain_files(folder: int, target: Path, depth: int) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in os.scandir(folder):
        if not _OWN_NAMES.fullmatch(entry.name):
            continue
        if not entry.is_dir(follow_symlinks=False):
            with suppress(RejectedError):
                (target / entry.name).write_bytes(
                    _read_plain_file(entry.name, folder, _LARGEST_COPY) or b""
                )
        elif depth:
            inner = os.open(entry.name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            try:
                _copy_plain_files(inner, target / entry.name, depth - 1)
            finally:
                os.close(inner)
