"""The statistics against independent oracles, and in seeded simulations of evaluations."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import binomtest

from support.simulated_evaluations import CORRELATIONS, draw_outcomes, measure, pair_up
from t09_sim.analysis.pairing import holm_corrected, sign_flip_p_value, weigh_together
from t09_sim.analysis.rates import WinsBySeed


def one_episode_a_seed(both, only_a, only_b, neither):
    outcomes = [(1, 1)] * both + [(1, 0)] * only_a + [(0, 1)] * only_b + [(0, 0)] * neither
    a, b = np.array(outcomes).T[:, :, None]
    return pair_up(a, b)


def test_one_episode_a_seed_gives_mcnemars_p_value_and_wilsons_interval():
    for a, b in product(range(0, 70, 7), range(1, 20, 2)):
        reference = binomtest(a, a + b)
        assert one_episode_a_seed(5, a, b, 5).p_value == pytest.approx(reference.pvalue, rel=1e-9)
        wins = WinsBySeed.of(enumerate([1] * a + [0] * b))
        assert wins.interval == pytest.approx(reference.proportion_ci(method="wilson"), abs=1e-12)
    assert one_episode_a_seed(9, 0, 0, 1).p_value == 1


@pytest.mark.parametrize("repeats", [1, 3, 7])
def test_the_p_value_is_that_of_trying_every_sign(repeats):
    draw = np.random.default_rng(repeats)
    for _ in range(20):
        wins = draw.integers(-2 * repeats, 3 * repeats + 1, 9)
        totals = np.abs(np.array(list(product((-1, 1), repeat=9))) @ wins)
        leads = [Fraction(int(each), repeats) for each in wins]
        assert sign_flip_p_value(leads) == pytest.approx(np.mean(totals >= abs(wins.sum())))


def test_holms_correction():
    assert holm_corrected([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("episodes", [3, 27])
@pytest.mark.parametrize("correlation", CORRELATIONS)
def test_findings_are_rarely_false_and_intervals_cover(correlation, episodes):
    found = measure((0.6, 0.6), correlation, episodes, evaluations=600)
    assert found["findings"] <= 0.06
    assert min(found["rate covered"], found["difference covered"]) >= 0.92


def test_more_episodes_of_a_seed_do_count_where_they_are_independent():
    few, many = (measure((0.7, 0.6), 0, episodes, evaluations=100) for episodes in (3, 27))
    assert few["findings"] < 0.3 and many["findings"] > 0.8
    assert many["width"] < 0.7 * few["width"]


def test_five_equal_agents_give_no_more_false_findings_than_two():
    draw, false = np.random.default_rng(0), 0
    for _ in range(300):
        agents = [draw_outcomes(draw, 0.6, 0.3, 20, 3) for _ in range(5)]
        pairs = [pair_up(a, b) for a, b in combinations(agents, 2)]
        false += any(difference.is_real for difference in weigh_together(pairs))
    assert false / 300 <= 0.06


@pytest.mark.parametrize("others", [0, 2])
def test_the_interval_leaves_out_zero_exactly_if_the_difference_is_real(others):
    even = [one_episode_a_seed(1, 1, 1, 1)] * others
    for counts in product((0, 5, 55), range(12), range(5), (0, 20)):
        if any(counts):
            difference, *_ = weigh_together([one_episode_a_seed(*counts), *even])
            low, high = difference.interval
            assert -1 <= low <= difference.paired.difference <= high <= 1 + 1e-12
            assert difference.is_real == (low > 0 or high < 0)
