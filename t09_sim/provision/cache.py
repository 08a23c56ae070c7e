"""Folders in the user's cache that are built once, and appear whole or not at all."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from t09_sim.common.console import say
from t09_sim.common.errors import T09Error
from t09_sim.common.paths import cache_dir


def cached_folder(name: str | Path, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`. If it is missing, `build` fills one that then becomes it."""
    folder = cache_dir() / name
    if folder.is_dir():
        return folder
    partial = folder.with_name(f"{folder.name}.partial")
    lock = FileLock(folder.with_name(f"{folder.name}.lock"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            say(f"Waiting for another process that is preparing {name}")
            lock.acquire()
        try:
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)  # left by a run that was killed
                partial.mkdir()
                build(partial)
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
            lock.release()
    except OSError as error:
        raise T09Error(
            f"cannot prepare {folder}: {error.strerror or error}. Set T09_CACHE to use "
            "another folder."
        ) from error
    return folder
