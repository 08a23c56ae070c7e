"""Whether two sets of episodes on the same seeds really differ."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean

LEVEL = 0.05
FEWEST_DECISIVE = 6  # with fewer episodes that only one side won, no p-value gets under that
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def wilson_interval(hits: float, count: int) -> tuple[float, float]:
    """Of a rate, at 95 %."""
    spread = _Z * sqrt(hits * (count - hits) / max(count, 1) + _Z**2 / 4)
    center, total = hits + _Z**2 / 2, count + _Z**2
    return max((center - spread) / total, 0), min((center + spread) / total, 1)


def rates_by_key[K](outcomes: Iterable[tuple[K, bool]]) -> dict[K, float]:
    """Repeats of one episode become its one rate: they are no independent evidence."""
    grouped: dict[K, list[bool]] = {}
    for key, success in outcomes:
        grouped.setdefault(key, []).append(success)
    return {key: fmean(successes) for key, successes in grouped.items()}


@dataclass(frozen=True)
class Paired[K: Hashable]:
    """Two sides' success rates on the episodes that they share."""

    rates: dict[K, tuple[float, float]]

    @classmethod
    def of(cls, a: Mapping[K, float], b: Mapping[K, float]) -> "Paired[K]":
        return cls({key: (rate, b[key]) for key, rate in a.items() if key in b})

    @property
    def only_a(self) -> list[K]:
        """With repeats, those that a won more often."""
        return [key for key, (a, b) in self.rates.items() if a > b]

    @property
    def only_b(self) -> list[K]:
        return [key for key, (a, b) in self.rates.items() if a < b]

    @property
    def is_too_small(self) -> bool:
        return len(self.only_a) + len(self.only_b) < FEWEST_DECISIVE

    @property
    def is_consistent(self) -> bool:
        """With repeats, one side can win more episodes and still have the lower rate."""
        return self.difference * (len(self.only_a) - len(self.only_b)) > 0

    @property
    def difference(self) -> float:
        """a's rate less b's."""
        return fmean(a - b for a, b in self.rates.values())

    @property
    def p_value(self) -> float:
        """Of the exact McNemar test, two-sided."""
        from scipy.special import bdtr  # scipy.stats takes a second to import

        counts = len(self.only_a), len(self.only_b)
        return min(2 * float(bdtr(min(counts), sum(counts), 0.5)), 1.0) if any(counts) else 1.0

    @property
    def interval(self) -> tuple[float, float]:
        """Of the difference, at 95 %: Newcombe's score interval for paired proportions."""
        count, pairs = len(self.rates), self.rates.values()
        wins_a, wins_b = (sum(side) for side in zip(*pairs, strict=True))
        both = sum(min(pair) for pair in pairs)
        agreement = both * count - wins_a * wins_b
        agreement = max(agreement - count / 2, 0) if agreement > 0 else agreement
        margins = wins_a * (count - wins_a) * wins_b * (count - wins_b)
        correlation = agreement / sqrt(margins) if margins > 0 else 0.0
        (low_a, high_a), (low_b, high_b) = (wilson_interval(it, count) for it in (wins_a, wins_b))

        def margin(one: float, other: float) -> float:
            return sqrt(max(one**2 - 2 * correlation * one * other + other**2, 0))

        a, b = wins_a / count, wins_b / count
        return a - b - margin(a - low_a, high_b - b), a - b + margin(high_a - a, b - low_b)


def holm_survivors[K](p_values: Mapping[K, float]) -> list[K]:
    """Those that stay significant when all are tested together."""
    ordered, survivors = sorted(p_values, key=p_values.__getitem__), list[K]()
    for rank, key in enumerate(ordered):
        if p_values[key] * (len(ordered) - rank) >= LEVEL:
            break
        survivors.append(key)
    return survivors
