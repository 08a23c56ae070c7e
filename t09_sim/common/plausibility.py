"""The ranges in which numbers make sense. They bind a user's file, but no stored run."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import AfterValidator, ValidationInfo

FROM_A_USER = "from a user"  # the context of a validation in which they are checked


class Range(NamedTuple):
    """With both ends, and why."""

    low: float
    high: float
    unit: str
    why: str

    def objection(self, value: float) -> str:
        """Nothing for a value within it."""
        if self.low <= value <= self.high:
            return ""
        allowed = f"from {self.low:g} to {self.high:g}"
        if self.high == math.inf:
            allowed = f"at least {self.low:g}"
        return f"be {f'{allowed} {self.unit}'.strip()}, {self.why}"


def sensible(low: float, high: float, unit: str, why: str) -> AfterValidator:
    """For a field's annotation."""

    def check(value: float, info: ValidationInfo) -> float:
        objection = Range(low, high, unit, why).objection(value)
        if objection and info.context == FROM_A_USER:
            raise ValueError(f"must {objection}")
        return value

    return AfterValidator(check)


def advise(key: str, value: float, least: float, unit: str, why: str) -> Iterator[str]:
    objection = Range(least, math.inf, unit, why).objection(value)
    if objection:
        yield f"{key}: should {objection}, not {value:g}"


def find_crossed(key: str, low: float, high: float) -> Iterator[str]:
    if low > high:
        yield f"{key}: the range [{low:g}, {high:g}] is crossed; give the smaller number first"
