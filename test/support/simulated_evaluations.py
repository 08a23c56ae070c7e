"""Evaluations of agents with known rates, whose outcomes hang together within a seed."""

from fractions import Fraction

import numpy as np

from t09_sim.analysis.pairing import Paired, weigh_together
from t09_sim.analysis.rates import WinsBySeed
from t09_sim.analysis.sweep import Start

CORRELATIONS = (0, 0.3, 1)
_OUTCOMES = Fraction(0), Fraction(1)


def draw_outcomes(draw, rate, correlation, seeds, episodes):
    """A row for each seed. Each seed has a rate of its own, from a beta distribution."""
    if correlation == 0:
        rates = np.full(seeds, rate)
    elif correlation == 1:
        rates = draw.random(seeds) < rate
    else:
        size = 1 / correlation - 1
        rates = draw.beta(rate * size, (1 - rate) * size, seeds)
    return (draw.random((seeds, episodes)) < rates[:, None]).astype(int)


def pair_up(a, b):
    places = zip(np.ndindex(a.shape), a.ravel().tolist(), b.ravel().tolist(), strict=True)
    return Paired({Start(*at): (_OUTCOMES[one], _OUTCOMES[other]) for at, one, other in places})


def measure(rates, correlation, episodes, seeds=20, evaluations=2000):
    """The shares of evaluations with a finding and with the truth covered; the mean width."""
    draw, rows = np.random.default_rng(0), []
    for _ in range(evaluations):
        a, b = (draw_outcomes(draw, rate, correlation, seeds, episodes) for rate in rates)
        (difference,) = weigh_together([pair_up(a, b)])
        low, high = WinsBySeed(a.sum(axis=1), np.full(seeds, episodes)).interval
        least, most = difference.interval
        is_covered = least <= rates[0] - rates[1] <= most
        rows.append((difference.is_real, low <= rates[0] <= high, is_covered, high - low))
    names = "findings", "rate covered", "difference covered", "width"
    return dict(zip(names, np.mean(rows, axis=0), strict=True))
