from contextlib import ExitStack, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from t09_sim.analysis.totals import Totals
from t09_sim.common.errors import InputError
from t09_sim.common.leases import leased_domain
from t09_sim.evaluation.plan import EvalOptions, parse_numbers, plan_episodes
from t09_sim.recording.entries import Entry


@given(st.lists(st.integers(1, 9), min_size=2, max_size=8), st.sampled_from([",", ", ", " ,"]))
def test_ranges_read_back(gaps, comma):
    parts, expected, first = [], [], 0
    for gap, length in zip(gaps[::2], gaps[1::2], strict=False):
        first, last = first + gap, first + gap + length - 1
        parts.append(f"{first}-{last}" if length > 1 else str(first))
        expected, first = [*expected, *range(first, last + 1)], last
    assert parse_numbers(comma.join(parts), "seeds") == expected


@given(st.text("0123456789-, .e٣", max_size=12))
def test_any_text_gives_distinct_seeds_or_a_clear_error(text):
    with suppress(InputError):
        seeds = parse_numbers(text, "seeds")
        assert seeds and len(set(seeds)) == len(seeds) and min(seeds) >= 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "as in 0-4,7"),
        ("-1", "from 0 up"),
        ("5-2", "write 2-5"),
        ("0-3,2", "2 is given twice"),
        ("0-99999999999", "more than"),
    ],
)
def test_a_bad_range_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_numbers(text, "seeds")


def test_biases_and_repeats_get_folders_of_their_own():
    options = EvalOptions(agent="scripted", seeds="3", layouts="1", bias="0,0.025", repeats=2)
    assert [each.folder for each in plan_episodes(options)][1:3] == [
        "bias_0.0/repeat_2/s3_l1",
        "bias_0.025/repeat_1/s3_l1",
    ]


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (25, 60), (60, 60)])
def test_intervals_are_wilsons_and_errors_are_left_out(hits, count):
    results = [
        {
            "outcome": "judged",
            "success": index < hits,
            "strict": False,
            "score": 50,
            "failure": None,
        }
        for index in range(count)
    ]
    totals = Totals.of(
        "",
        [
            Entry("", None, result=it, seed=seed)
            for seed, it in enumerate([*results, {"outcome": "error"}, None])
        ],
    )
    assert totals.interval == pytest.approx(
        tuple(binomtest(hits, count).proportion_ci(method="wilson")), abs=1e-9
    )
    assert (totals.mean_score, totals.errors) == (50, 1)


def test_leased_domains_differ():
    with ExitStack() as stack:
        assert len({stack.enter_context(leased_domain()) for _ in range(40)}) == 40
