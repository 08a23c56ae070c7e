"""Calms a native thread of the Kit-less runtime, which otherwise polls 17,000 times a second."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

_SET_TIMER_SLACK = 29  # of prctl
_SLACK_NS, _DEFAULT_SLACK = 2_000_000, 0


@contextmanager
def relaxed_timers() -> Iterator[None]:
    """Threads that start meanwhile may oversleep by 2 ms, which does not slow a step."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_SET_TIMER_SLACK, _SLACK_NS, 0, 0, 0)
    try:
        yield
    finally:
        prctl(_SET_TIMER_SLACK, _DEFAULT_SLACK, 0, 0, 0)
