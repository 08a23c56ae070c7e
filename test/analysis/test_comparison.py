import csv
import json
import shutil

import pytest
from scipy.stats import binomtest

from support.browser import lowest_contrast
from support.processes import read_json, t09
from support.stored_runs import assemble_evaluation
from t09_sim.analysis.comparison import Comparison
from t09_sim.analysis.rates import wilson_interval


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
    assert pair.paired.p_value == 1 and pair.finding.startswith("Too few seeds to tell")
    assert pair.a.totals.interval == wilson_interval(1, 1)


def test_released_and_damaged_runs_compare_and_strangers_do_not(released, failure, tmp_path):
    old = released / "evaluation"
    damaged = shutil.copytree(old, tmp_path / "damaged")
    (damaged / "s1_l0/result.json").write_text("{")
    said = t09("compare", old, damaged).stdout
    assert "differ in 0 of the 1 that they share" in said and "Damaged: the files of 1 of 2" in said
    other = assemble_evaluation(tmp_path / "other", {("table", 0): True}, failure)
    assert t09("compare", old, other, status=2).stderr.count("\n") == 1


def test_the_episodes_of_one_seed_are_one_piece_of_evidence(failure, tmp_path):
    conditions = ("none", "table", "camera", "search")
    folders = [
        assemble_evaluation(
            tmp_path / name, {(it, seed): won for it in conditions for seed in range(3)}, failure
        )
        for name, won in (("a", True), ("b", False))
    ]
    (pair,) = Comparison(folders).pairs
    assert (len(pair.paired.only_a), pair.difference.p_value) == (12, 0.25)
    assert pair.a.totals.interval == wilson_interval(1, 3)


def test_three_runs_are_corrected_and_verdict_and_interval_agree(failure, tmp_path):
    folders = [
        assemble_evaluation(
            tmp_path / "runs" / name, {("none", seed): seed < wins for seed in range(8)}, failure
        )
        for name, wins in (("a", 6), ("b", 0), ("c", 8))
    ]
    alone = Comparison(folders[:2]).pairs[0].to_json()
    assert alone["finding"] == "a is better than b, by 75 points." and alone["interval"][0] > 0
    together = Comparison(folders).pairs[0].to_json()
    assert (together["uncorrected_p_value"], together["p_value"]) == (2 / 64, 4 / 64)
    assert together["finding"].startswith("Too few seeds") and together["interval"][0] < 0


def test_only_equal_scenes_pair(failure, tmp_path):
    outcomes = {("none", seed): True for seed in range(2)}
    a, b = (assemble_evaluation(tmp_path / name, outcomes, failure) for name in "ab")
    for seed, status, said in ((0, 0, "1 episodes of a and b have"), (1, 2, "no scene in common")):
        file = b / f"none/s{seed}_l{seed}/result.json"
        file.write_text(json.dumps(read_json(file) | {"scene_sha256": "0" * 64}))
        done = t09("compare", a, b, status=status)
        assert said in done.stdout + done.stderr
