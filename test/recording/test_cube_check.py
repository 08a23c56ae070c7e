import runpy
import sys

import pytest

from support.processes import ROOT, read_json, run

SCRIPT = ROOT / "examples/cube_check.py"


@pytest.fixture(scope="module")
def cube():
    return runpy.run_path(str(SCRIPT))


def test_only_the_unshifted_pickup_succeeds(tmp_path):
    printed = run([sys.executable, SCRIPT, "--out", tmp_path]).stdout
    assert [line.split()[2] for line in printed.splitlines()[1:]] == ["3/3", "0/3", "0/3"]
    summaries = [read_json(file) for file in tmp_path.glob("*/*/summary.json")]
    assert len(summaries) == 9
    assert all(each["success"] == each["lifted"] == (each["bias"] == 0) for each in summaries)
    assert len((tmp_path / "bias_0.025/repeat_1/trajectory.csv").read_text().splitlines()) == 461
    assert len(read_json(tmp_path / "manifest.json")["files"]) == 19


def test_a_cube_held_above_the_bin_is_refused(cube):
    verdict = cube["judge"](
        cube["simulate"](0, phases=[*cube["PHASES"][:6], ("hold", 1, "bin", 0.04, cube["CLOSED"])])
    )
    assert (
        verdict["success"],
        verdict["in_bin"],
        verdict["released"],
        verdict["on_bin_floor"],
    ) == (False, True, False, False)


def test_a_cube_that_started_in_the_bin_is_refused(cube):
    verdict = cube["judge"](cube["simulate"](0, start=cube["BIN"], phases=cube["PHASES"][:4]))
    assert [name for name, holds in verdict.items() if holds is False] == ["success", "lifted"]


def test_it_can_stop_at_a_failed_lift(cube):
    assert [len(cube["simulate"](bias, stop_at_failed_lift=True)) for bias in (0, 0.05)] == [
        460,
        200,
    ]
