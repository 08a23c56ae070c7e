"""Kills, full disks and endless agents leave files that can still be read."""

import json
import resource
import subprocess
import sys

import pytest

from support.processes import T09, read_json, run, t09
from t09_sim.analysis.totals import list_totals
from t09_sim.common.errors import InputError
from t09_sim.common.files import write_json
from t09_sim.evaluation.resuming import why_run_again
from t09_sim.evaluation.store import open_evaluation
from t09_sim.recording.audit import check_episode
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.report import write_report

ANY = Dependencies.from_json({})

DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)) + b"\n",
    "a list": lambda data: b"[1]\n",
    "no keys": lambda data: b"{}\n",
}


def spoil(file, how):
    file.write_bytes(DAMAGE[how](file.read_bytes()))


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize(
    "name",
    [
        *("result.json", "result_s0_l0_null.json", "_result.json", "protocol.json"),
        *("manifest.json", "states.jsonl", "events.json", "keyframes/0000.jpg"),
    ],
)
def test_a_damaged_episode_is_run_again_and_the_rest_shows(released, name, how):
    spoil(released / "evaluation/s0_l0" / name, how)
    stored = StoredRun(released / "evaluation")
    assert [bool(why_run_again(entry, ANY)) for entry in stored.entries] == [True, False]
    page = write_report(stored).read_text()
    assert read_json(released / "evaluation/s1_l0/protocol.json")["instruction"] in page
    if name in ("result.json", "protocol.json", "manifest.json"):
        assert "the files of 1 of 2 episodes" in page and f"s0_l0/{name}" in page
    totals = list_totals(stored)[0][-1]
    assert (totals.judged, totals.errors) == ((1, 1) if name == "result.json" else (2, 0))


def test_a_kill_just_after_the_result_means_that_it_is_run_again(released):
    folder = released / "evaluation/s0_l0"
    (folder / "manifest.json").write_text(
        json.dumps(read_json(folder / "manifest.json") | {"files": None})
    )
    (folder / "events.json").unlink()
    assert "before it had sealed" in why_run_again(StoredRun(folder.parent).entries[0], ANY)


def test_a_copy_of_another_episode_does_not_stand_in(released):
    folder = released / "evaluation"
    (folder / "s0_l0").rename(released / "gone")
    (folder / "s1_l0").rename(folder / "s0_l0")
    stored = StoredRun(folder)
    assert "another seed" in why_run_again(stored.entries[0], ANY)
    assert "Incomplete: 1 of 2 episodes have no result." in stored.caveats()


@pytest.mark.parametrize("how", DAMAGE)
def test_without_its_protocol_an_evaluation_shows_but_does_not_resume(released, how):
    folder = released / "evaluation"
    protocol = read_json(folder / "evaluation.json")
    spoil(folder / "evaluation.json", how)
    stored = StoredRun(folder)
    assert list_totals(stored)[0][-1].judged == 2
    assert "evaluation.json" in write_report(stored).read_text()
    with (
        pytest.raises(InputError, match="protocol is lost"),
        open_evaluation(folder, protocol, resume=True),
    ):
        pass


def test_episodes_of_no_known_evaluation_are_not_adopted(released):
    folder = released / "evaluation"
    protocol = read_json(folder / "evaluation.json")
    for name in ("evaluation.json", "_result.json"):
        (folder / name).unlink()
    with (
        pytest.raises(InputError, match="holds s0_l0"),
        open_evaluation(folder, protocol, resume=True),
    ):
        pass


def test_audit_and_video_go_on_past_a_damaged_episode(released):
    folder = released / "evaluation"
    spoil(folder / "s0_l0/protocol.json", "empty")
    said = t09("audit", folder, status=1).stdout
    assert "s0_l0: FAILED" in said and "s1_l0: passed" in said
    assert "s0_l0/protocol.json" in t09("video", folder, status=1).stderr
    assert [file.parent.name for file in folder.glob("*/*.mp4")] == ["s1_l0"]


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_row_that_does_not_fit_is_taken_back(tmp_path):
    program = """
import pathlib, t09_sim.recording.row_log as module
log = module.RowLog(pathlib.Path("rows"))
for row in ("a" * 50, "b" * 50, "c"):
    try:
        log.add_json(row)
    except OSError as error:
        print(error.filename)
"""
    said = subprocess.check_output(
        [sys.executable, "-B", "-c", program], cwd=tmp_path, preexec_fn=limit_files_to(100)
    )
    assert said == b"rows\n"
    assert (tmp_path / "rows").read_text() == f'"{"a" * 50}"\n"c"\n'


def test_a_full_disk_is_an_error_and_leaves_whole_rows(tmp_path):
    (tmp_path / "walk.json").write_text('{"vx": 0.2, "duration": 8}')
    out = tmp_path / "run"
    flags = ("--cmds", tmp_path / "walk.json", "--policy=holosoma", "--out", out)
    run([*T09, "run", *flags], status=1, preexec_fn=limit_files_to(200_000))
    result, rows = read_json(out / "result.json"), (out / "states.jsonl").read_text().split("\n")
    assert result["outcome"] == "error" and "states.jsonl" in result["detail"]
    assert rows.pop() == "" and len(rows) > 50
    assert [json.loads(row)["step"] for row in rows] == list(range(len(rows)))
    assert check_episode(out, [], [])["passed"]


@pytest.mark.slow
def test_endless_rejected_commands_are_capped_and_still_audit_and_replay(tmp_path):
    wrong, walk = '{"kind": "fly"}', '{"vx": 0.2, "duration": 0.2}'
    commands = [*[wrong] * 30, *["7"] * 150, walk, *[wrong] * 200]
    (tmp_path / "list.jsonl").write_text("\n".join(commands))
    out = tmp_path / "run"
    flags = ("--cmds", tmp_path / "list.jsonl", "--policy=holosoma", "--scale=0.2", "--out", out)
    assert t09("run", *flags).stderr.count("are capped") == 2
    assert read_json(out / "result.json")["commands"] == 231
    assert [int(file.stem) for file in sorted(out.glob("keyframes/*"))] == [*range(21), 31]
    indexes = [
        json.loads(row)["index"] for row in (out / "commands.jsonl").read_text().splitlines()
    ]
    assert indexes == [*range(1, 31), *[0] * 100, *range(31, 41)]
    note = "210 have no key frame, and 241 have no row"
    assert note in t09("audit", out).stdout and note in write_report(StoredRun(out)).read_text()
    assert t09("replay", out).stdout.startswith("reproduced")


def test_a_result_takes_the_very_room_that_was_reserved_for_it(tmp_path):
    (reserve := tmp_path / ".reserve").write_bytes(bytes(1000))
    with reserve.open("rb") as reserved:
        write_json(tmp_path / "result.json", {"score": 5}, overwrite=False, reserve=reserve)
        assert json.load(reserved) == {"score": 5}
    assert [file.name for file in tmp_path.iterdir()] == ["result.json"]
