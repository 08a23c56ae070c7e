"""The folder that a file agent shares with us. The agent can put anything into it, links too.

So all goes through a descriptor of the folder, and no link is ever followed.
"""

import fcntl
import os
import shutil
import stat
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from t09_sim.common.errors import InputError
from t09_sim.common.files import decode_text
from t09_sim.robot.requests import MAX_CHUNK_BYTES, RejectedError, parse_object

_WRITING_PATIENCE = 10.0  # s for which an unfinished command may stay as it is
_LOCK_PATIENCE = 1.0  # s: a step script takes the lock for a moment, to see if we have it
_SETTLING_TIME = 0.3  # s, for one that looks finished but is not valid


def check_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"the live folder {path} must be new or empty")


class LiveFolder:
    """Our side of the folder. It stays locked while it is open, which shows that we live."""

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
        self._stage = os.open(self._staging, os.O_RDONLY | os.O_DIRECTORY)
        self._last_seen: tuple[bytes, float] | None = None
        self._last_folder = ""
        # What the folder should hold, with the size of each file.
        self._sizes: dict[str, int | dict[str, int]] = {}
        self.is_locked = False
        if os.fstat(self._folder).st_dev != os.fstat(self._stage).st_dev:
            self.close()
            raise InputError(f"{path} is a mount point; use a folder inside it as the live folder")
        self._lock(path)

    def close(self) -> None:
        os.close(self._folder)
        os.close(self._stage)
        shutil.rmtree(self._staging, ignore_errors=True)

    def put(self, name: str, content: bytes | Mapping[str, bytes]) -> None:
        """A file, or a folder of files. It appears whole, in place of whatever had its name."""
        staged = uuid.uuid4().hex
        if isinstance(content, bytes):
            _write_new_file(staged, self._stage, content)
            self._sizes[name] = len(content)
        else:
            _write_new_folder(staged, self._stage, content, (self._last_folder, self._folder))
            self._sizes[name] = {file: len(data) for file, data in content.items()}
            self._last_folder = name
        with suppress(FileNotFoundError):
            try:
                os.unlink(name, dir_fd=self._folder)
            except IsADirectoryError:
                shutil.rmtree(name, dir_fd=self._folder)
        os.rename(staged, name, src_dir_fd=self._stage, dst_dir_fd=self._folder)

    def take_command(self, name: str) -> str | None:
        """The text of a command file, or None if it has yet to come. Raises RejectedError."""
        self._sizes[name] = MAX_CHUNK_BYTES + 1
        data = _read_plain_file(name, self._folder, MAX_CHUNK_BYTES + 1)
        if data is None:
            return None
        if len(data) > MAX_CHUNK_BYTES:
            raise RejectedError("too_large", f"{name} has more than {MAX_CHUNK_BYTES} bytes")
        try:
            text = decode_text(data)
            parse_object(text)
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
        """Only the names that we wrote or awaited, and no more of each than it should hold."""
        target.mkdir(parents=True, exist_ok=True)
        with _opened_folder(target, None) as copy:
            last_folder = ""
            for name, size in self._sizes.items():
                if isinstance(size, int):
                    for data in _read_files({name: size}, self._folder).values():
                        (target / name).write_bytes(data)
                    continue
                files = {}
                with suppress(OSError), _opened_folder(name, self._folder) as inner:
                    files = _read_files(size, inner)
                if files:
                    shutil.rmtree(target / name, ignore_errors=True)  # from an earlier copy
                    _write_new_folder(name, copy, files, (last_folder, copy))
                    last_folder = name

    def _lock(self, path: Path) -> None:
        deadline = time.monotonic() + _LOCK_PATIENCE
        while not self.is_locked:
            try:
                fcntl.flock(self._folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self.is_locked = True
            except BlockingIOError:
                if time.monotonic() > deadline:
                    self.close()
                    raise InputError(f"another `t09 live` is using {path}") from None
                time.sleep(0.01)
            except OSError:  # a file system without locks
                return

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


def _read_files(sizes: Mapping[str, int], folder: int) -> dict[str, bytes]:
    """Those that are there, as plain files."""
    files = {}
    for name, size in sizes.items():
        with suppress(RejectedError):
            data = _read_plain_file(name, folder, size)
            if data is not None:
                files[name] = data
    return files


def _write_new_file(name: str, folder: int, data: bytes) -> None:
    descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder)
    with os.fdopen(descriptor, "wb") as file:
        file.write(data)


def _write_new_folder(
    name: str, parent: int, files: Mapping[str, bytes], earlier: tuple[str, int]
) -> None:
    """A file that the `earlier` folder (its name and parent) has too becomes a hard link to it.

    So the answer to a command that moved nothing takes no room for its images.
    """
    os.mkdir(name, dir_fd=parent)
    with _opened_folder(name, parent) as folder:
        unwritten = dict(files)
        with suppress(OSError), _opened_folder(*earlier) as source:
            sizes = {file: len(data) + 1 for file, data in files.items()}
            for file, data in _read_files(sizes, source).items():
                if data == files[file]:
                    os.link(file, file, src_dir_fd=source, dst_dir_fd=folder, follow_symlinks=False)
                    del unwritten[file]
        for file, data in unwritten.items():
            _write_new_file(file, folder, data)


@contextmanager
def _opened_folder(name: str | Path, parent: int | None) -> Iterator[int]:
    folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        yield folder
    finally:
        os.close(folder)
