"""Finds numbers in settings that are outside the range in which they make sense."""

import math
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from t09_sim.common.settings import Settings


class Range(NamedTuple):
    """The values that make sense for a key, with both ends, and why."""

    low: float
    high: float
    unit: str
    why: str


def find_out_of_range(
    name: str, settings: Settings, ranges: Mapping[str, Range], verb: str = "must"
) -> Iterator[str]:
    """The keys of `ranges` are shell patterns, such as "gains.*.0"."""
    for key, value in _numbers(name, settings.model_dump()):
        for pattern, (low, high, unit, why) in ranges.items():
            if not low <= value <= high and fnmatchcase(key, f"{name}.{pattern}"):
                allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                yield f"{key}: {verb} be {f'{allowed} {unit}'.strip()}, {why}, not {value:g}"


def find_crossed(key: str, low: float, high: float) -> Iterator[str]:
    if low > high:
        yield f"{key}: the range [{low:g}, {high:g}] is crossed; give the smaller number first"


def _numbers(key: str, value: object) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict | tuple):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(f"{key}.{name}", part)
    elif isinstance(value, int | float):
        yield key, value
