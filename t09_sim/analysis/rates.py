"""A success rate and its interval, with the seed as the unit of evidence.

The episodes of one seed share colours and places, so an agent tends to win or lose them together.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np

from t09_sim.common.geometry import Array, vector

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def wilson_interval(rate: float, count: float) -> tuple[float, float]:
    """Of a rate among `count` independent episodes, at 95 %."""
    spread = Z * sqrt(count * rate * (1 - rate) + Z**2 / 4)
    center = count * rate + Z**2 / 2
    total = count + Z**2
    return max((center - spread) / total, 0), min((center + spread) / total, 1)


@dataclass(frozen=True, eq=False)
class WinsBySeed:
    """For each seed, how many episodes were won, and how many were judged."""

    wins: Array
    counts: Array

    @classmethod
    def of(cls, outcomes: Iterable[tuple[Hashable, float]]) -> "WinsBySeed":
        """From each episode's seed and success."""
        wins: dict[Hashable, float] = defaultdict(float)
        counts: Counter[Hashable] = Counter()
        for seed, success in outcomes:
            wins[seed] += success
            counts[seed] += 1
        return cls(vector(list(wins.values())), vector(list(counts.values())))

    @property
    def rate(self) -> float:
        return float(self.wins.sum() / self.counts.sum())

    @property
    def residuals(self) -> Array:
        """Each seed's wins, less those that the rate would give it."""
        return self.wins - self.rate * self.counts

    @property
    def unseen_scatter(self) -> float:
        """Added to the residuals' squares: the next seed might be won or lost as a whole."""
        return float(np.mean(self.counts**2)) / 2

    @property
    def effective_count(self) -> float:
        """How many independent episodes these are worth: from one for each seed, to all."""
        from scipy.special import stdtrit  # scipy.stats takes a second to import

        seeds, episodes = len(self.counts), float(self.counts.sum())
        if seeds == 1:
            return 1.0
        squares = float(self.counts @ self.counts)
        scatter = float(self.residuals @ self.residuals) * seeds / (seeds - 1)
        scatter_if_together = self.rate * (1 - self.rate) * squares
        share = (scatter + self.unseen_scatter) / (scatter_if_together + self.unseen_scatter)
        # The scatter is itself an estimate, from as few numbers as there are seeds.
        share *= (float(stdtrit(seeds - 1, 1 - LEVEL / 2)) / Z) ** 2
        return min(episodes**2 / squares / min(share, 1.0), episodes)

    @property
    def interval(self) -> tuple[float, float]:
        """Of the rate, at 95 %."""
        if not len(self.counts):
            return 0.0, 1.0
        return wilson_interval(self.rate, self.effective_count)
