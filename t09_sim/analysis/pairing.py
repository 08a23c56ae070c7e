"""Whether two sets of the same episodes really differ, with the seed as the unit of evidence."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import NormalDist
from typing import Protocol

import numpy as np

from t09_sim.analysis.rates import LEVEL, WinsBySeed, Z

_FINEST_SUMS = 1000  # steps up to the largest of the seeds' sums, which bounds the test's work


class EpisodeKey(Protocol):
    """What makes two episodes the same one."""

    @property
    def seed(self) -> int | None: ...


def rates_by_key[K](outcomes: Iterable[tuple[K, bool]]) -> dict[K, Fraction]:
    """The repeats of one episode become its one rate."""
    grouped: dict[K, list[bool]] = defaultdict(list)
    for key, success in outcomes:
        grouped[key].append(success)
    return {key: Fraction(sum(successes), len(successes)) for key, successes in grouped.items()}


@dataclass(frozen=True)
class Paired[K: EpisodeKey]:
    """Two sides' success rates on the episodes that they share."""

    rates: dict[K, tuple[Fraction, Fraction]]

    @classmethod
    def of(cls, a: Mapping[K, Fraction], b: Mapping[K, Fraction]) -> "Paired[K]":
        return cls({key: (rate, b[key]) for key, rate in a.items() if key in b})

    @property
    def only_a(self) -> list[K]:
        """With repeats, those that a won more often."""
        return [key for key, (a, b) in self.rates.items() if a > b]

    @property
    def only_b(self) -> list[K]:
        return [key for key, (a, b) in self.rates.items() if a < b]

    @cached_property
    def leads(self) -> list[Fraction]:
        """For each seed, a's wins less b's."""
        by_seed: dict[int | None, Fraction] = defaultdict(Fraction)
        for key, (a, b) in self.rates.items():
            by_seed[key.seed] += a - b
        return list(by_seed.values())

    @property
    def difference(self) -> float:
        """a's rate less b's."""
        return float(sum(self.leads) / len(self.rates))

    @property
    def p_value(self) -> float:
        return sign_flip_p_value(self.leads)

    @property
    def score_interval(self) -> tuple[float, float]:
        """Of the difference: Newcombe's method, on the sides' intervals and their correlation."""
        a = WinsBySeed.of((key.seed, float(pair[0])) for key, pair in self.rates.items())
        b = WinsBySeed.of((key.seed, float(pair[1])) for key, pair in self.rates.items())
        scatter_a = a.residuals @ a.residuals + a.unseen_scatter
        scatter_b = b.residuals @ b.residuals + b.unseen_scatter
        correlation = float(a.residuals @ b.residuals) / math.sqrt(scatter_a * scatter_b)

        def margin(one: float, other: float) -> float:
            return math.sqrt(one**2 - 2 * correlation * one * other + other**2)

        (low_a, high_a), (low_b, high_b) = a.interval, b.interval
        return (
            self.difference - margin(a.rate - low_a, high_b - b.rate),
            self.difference + margin(high_a - a.rate, b.rate - low_b),
        )


@dataclass(frozen=True)
class Difference[K: EpisodeKey]:
    """A pair's difference, as one of `tests` that were tested together."""

    paired: Paired[K]
    p_value: float  # with Holm's correction for the others
    tests: int

    @property
    def is_real(self) -> bool:
        return self.p_value < LEVEL

    @property
    def differing_seeds(self) -> int:
        return sum(lead != 0 for lead in self.paired.leads)

    @property
    def seeds_needed(self) -> int:
        """So many have to differ, all in one direction, for this test alone to find anything."""
        return math.floor(math.log2(2 * self.tests / LEVEL)) + 1

    @property
    def has_too_few_seeds(self) -> bool:
        return not self.is_real and self.differing_seeds < self.seeds_needed

    @property
    def interval(self) -> tuple[float, float]:
        """At 95 %. It leaves out zero exactly if the difference is real."""
        low, high = self.paired.score_interval
        if self.is_real != (low <= 0 <= high):
            return low, high
        # The two methods disagree, which they do only near the level. The exact test decides.
        if self.paired.difference > 0:
            return self._end_by_test(), high
        return low, self._end_by_test()

    def _end_by_test(self) -> float:
        """The interval's end that is nearer to zero, from the p-value (Miettinen's method)."""
        z = -NormalDist().inv_cdf(min(max(self.p_value / 2, 1e-300), 0.25))
        return min(max(self.paired.difference * (1 - Z / z), -1.0), 1.0)


def weigh_together[K: EpisodeKey](pairs: Sequence[Paired[K]]) -> list[Difference[K]]:
    p_values = holm_corrected([pair.p_value for pair in pairs])
    return [Difference(pair, p, len(pairs)) for pair, p in zip(pairs, p_values, strict=True)]


def holm_corrected(p_values: Sequence[float]) -> list[float]:
    """In the same order. With them, the chance of any false finding stays under the level."""
    corrected, largest = list(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        largest = max(largest, p_values[index] * (len(p_values) - rank))
        corrected[index] = min(largest, 1.0)
    return corrected


def sign_flip_p_value(leads: Sequence[Fraction]) -> float:
    """The chance of so large a total, either way, if each lead's sign were the toss of a coin.

    Where every lead is -1, 0 or 1, this is the exact McNemar test.
    """
    if not any(leads):
        return 1.0
    common = math.lcm(*(lead.denominator for lead in leads))
    scale = min(Fraction(common), _FINEST_SUMS / max(map(abs, leads)))
    steps = [round(lead * scale) for lead in leads]
    behind = min(sum(it for it in steps if it > 0), -sum(it for it in steps if it < 0))
    # chances[n] is that of the weaker side getting n steps from the coins so far.
    chances = np.zeros(behind + 1)
    chances[0] = 1.0
    for size in (abs(step) for step in steps if step):
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)
