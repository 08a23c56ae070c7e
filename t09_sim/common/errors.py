"""Errors that are shown to users as one or two lines, without a traceback."""

import difflib
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from t09_sim.common.faults import report_fault


class T09Error(Exception):
    """A failure whose message names the cause and, if there is one, the cure."""

    exit_status = 1


class InputError(T09Error):
    """The user's arguments or files are wrong."""

    exit_status = 2


def shorten(value: object, limit: int = 60) -> str:
    """Quote a user's value for a message, however long it is."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def describe_unknown(what: str, value: object, choices: Iterable[object]) -> str:
    names = [str(choice) for choice in choices]
    folded = {name.lower(): name for name in names}
    close = difflib.get_close_matches(str(value)[:80].lower(), folded, n=1)
    hint = f" (did you mean {folded[close[0]]!r}?)" if close else ""
    return f"unknown {what} {shorten(value)}{hint}; choose from {', '.join(names)}"


def describe_error(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, T09Error):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (T09_DEBUG=1 shows where)"


def describe_crash(error: BaseException) -> str:
    """An exception in a user's code, with the last file and line that are the user's own."""
    frames = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    foreign = ("<", str(Path(__file__).parents[1]), sysconfig.get_path("stdlib"))
    own = [frame for frame in frames if not frame[0].startswith(foreign)]
    own = [frame for frame in own if "site-packages" not in frame[0]] or own
    where = "{}, line {}: ".format(*own[-1]) if own else ""
    return f"{where}{type(error).__name__}: {getattr(error, 'msg', None) or error}"


def exit_at_once(status: int) -> NoReturn:
    """The interpreter's own clean-up can hang on DDS or PhysX, and Kit's would exit with 0."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)


def report_errors(job: Callable[[], int | None]) -> int:
    """Run a program's job, and return its exit status."""
    try:
        return job() or 0
    except KeyboardInterrupt:
        message, status = "interrupted", 1
    except Exception as error:
        if os.environ.get("T09_DEBUG", "") not in ("", "0"):
            traceback.print_exc()
        message, status = describe_error(error), getattr(error, "exit_status", 1)
        report_fault(message, status)
    with suppress(OSError):  # whoever read our output may be the one that died
        print(f"t09: error: {message}", file=sys.stderr, flush=True)
    return status
