import csv
import json
import shutil

import numpy as np
import pytest
from scipy.stats import binomtest

from support.browser import lowest_contrast
from support.processes import t09
from support.stored_runs import assemble_evaluation
from t09_sim.analysis.comparison import Comparison
from t09_sim.analysis.pairing import Paired, holm_survivors, wilson_interval


def paired(both, only_a, only_b, neither):
    pairs = [(1, 1)] * both + [(1, 0)] * only_a + [(0, 1)] * only_b + [(0, 0)] * neither
    return Paired(dict(enumerate(pairs)))


def test_the_statistics_are_scipys():
    for a in range(0, 30, 3):
        for b in range(1, 20, 2):
            reference = binomtest(a, a + b)
            assert paired(5, a, b, 5).p_value == pytest.approx(reference.pvalue)
            interval = reference.proportion_ci(method="wilson")
            assert wilson_interval(a, a + b) == pytest.approx(interval, abs=1e-12)
    assert paired(9, 0, 0, 1).p_value == 1
    assert holm_survivors({"a": 0.01, "b": 0.03, "c": 0.04}) == ["a"]


@pytest.mark.parametrize("shares", [(0.7, 0.2, 0.05, 0.05), (0.3, 0.1, 0.1, 0.5)])
def test_the_interval_holds_the_true_difference_in_95_of_100_evaluations(shares):
    draws = np.random.default_rng(0).multinomial(60, shares, 2000)
    intervals = [paired(*counts).interval for counts in draws]
    assert 0.935 < np.mean([low <= shares[1] - shares[2] <= high for low, high in intervals]) < 0.98


@pytest.fixture(scope="module")
def runs(failure, tmp_path_factory):
    """a wins seeds 0-8 alone, b seed 9, and both 10 and 11. Only a has seed 12."""
    folder = tmp_path_factory.mktemp("compared")
    a = {("none", seed): seed != 9 for seed in range(13)}
    b = {("none", seed): seed >= 9 for seed in range(12)}
    assemble_evaluation(folder / "<b>a", a, failure, '=HYPERLINK("x")')
    assemble_evaluation(folder / "b", b, failure, "<img src=x onerror=alert(1)>")
    return folder


def test_json_and_csv(runs):
    (pair,) = json.loads(t09("compare", "<b>a", "b", "--json", "--csv=t.csv", cwd=runs).stdout)[
        "pairs"
    ]
    assert [pair[key] for key in ("a", "b", "shared", "only_a", "only_b")] == [
        "<b>a",
        "b",
        12,
        9,
        1,
    ]
    assert pair["p_value"] == pytest.approx(binomtest(9, 10).pvalue)
    assert pair["episodes_only_b"] == [{"condition": "none", "seed": 9, "layout": 1}]
    assert pair["protocol_differences"].keys() == {"label", "episodes"}
    assert pair["wall_time"]["a"] > 0
    rows = list(csv.DictReader((runs / "t.csv").read_text().splitlines()))
    assert len(rows) == 25 and rows[0]["agent"] == '\'=HYPERLINK("x")'


@pytest.mark.slow
@pytest.mark.parametrize("width", [400, 1400])
def test_the_page_links_the_episodes_that_one_side_won(runs, page, width):
    said = t09("compare", "<b>a", "b", "--out=page.html", cwd=runs).stdout
    page.set_viewport_size({"width": width, "height": 900})
    page.goto((runs / "page.html").as_uri())
    assert page.inner_text(".finding") == "<b>a is better than b, by 67 points."
    assert page.inner_text(".finding") in said
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert lowest_contrast(page) >= 4.5
    page.locator(".decisive").last.get_by_text("never_reached").click()
    assert page.locator("details[open]").get_attribute("data-name") == "none/s9_l1"
    assert page.problems == []


def test_repeats_of_one_episode_are_no_evidence(failure, tmp_path):
    folders = [
        assemble_evaluation(tmp_path / name, {("none", 0, it): won for it in range(9)}, failure)
        for name, won in (("a", True), ("b", False))
    ]
    (pair,) = Comparison(folders).pairs
    assert pair.paired.p_value == 1 and pair.finding.startswith("Too few episodes to tell")
    assert pair.a.totals.interval == wilson_interval(1, 1)


def test_released_and_damaged_runs_compare_and_strangers_do_not(released, failure, tmp_path):
    old = released / "evaluation"
    damaged = shutil.copytree(old, tmp_path / "damaged")
    (damaged / "s1_l0/result.json").write_text("{")
    said = t09("compare", old, damaged).stdout
    assert "differ in 0 of the 1 that they share" in said and "Damaged: the files of 1 of 2" in said
    other = assemble_evaluation(tmp_path / "other", {("table", 0): True}, failure)
    assert t09("compare", old, other, status=2).stderr.count("\n") == 1
