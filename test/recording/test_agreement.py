"""Every way of arriving at a verdict gives the same one, and notices tampering."""

import json

import pytest
from PIL import Image

from support.processes import read_json, t09
from t09_sim.common.leases import leased_domain


def edit(file, **changes):
    file.write_text(json.dumps(read_json(file) | changes))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "score", "kind"),
    [("success", 100, None), ("failure", 5, "never_reached"), ("fall", 0, "fell")],
)
def test_live_bag_audit_and_resimulation_agree(request, tmp_path, name, score, kind):
    folder = request.getfixturevalue(name)
    live = read_json(folder / "result.json")
    assert (live["score"], live["failure"]) == (score, kind)
    with leased_domain() as domain:
        t09(
            "launch",
            "replay",
            f"bag:={folder}",
            "rate:=0",
            f"out:={tmp_path}",
            env={"ROS_DOMAIN_ID": str(domain)},
        )
    assert read_json(tmp_path / "result.json") == live
    t09("audit", folder)
    audit = read_json(folder / "audit.json")
    assert audit["passed"] and live | audit["recomputed"] == live
    assert Image.open(folder / "trajectories.png").width > 1000
    assert t09("replay", folder).stdout.startswith("reproduced")


def test_one_changed_byte_in_the_states_fails_audit_and_replay(copy):
    lines = (copy / "states.jsonl").read_text().splitlines(keepends=True)
    at = lines[40].index('"pelvis":[') + 16
    lines[40] = lines[40][:at] + str((int(lines[40][at]) + 1) % 10) + lines[40][at + 1 :]
    (copy / "states.jsonl").write_text("".join(lines))
    assert "states.jsonl does not match" in t09("audit", copy, status=1).stdout
    assert t09("replay", copy, status=1).stdout.startswith("different: step 40, pelvis[0]")


def test_replay_compares_how_commands_ended_and_not_how_that_was_worded(copy):
    file = copy / "commands.jsonl"
    rows = [json.loads(line) for line in file.read_text().splitlines()]

    def store_feedback(**changes):
        rows[0]["feedback"] |= changes
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))

    store_feedback(message="in other words")
    edit(copy / "result.json", detail="in other words")
    assert t09("replay", copy).stdout.startswith("reproduced")
    store_feedback(reason="another")
    assert t09("replay", copy, status=1).stdout.startswith("different: command 1, reason")


@pytest.mark.parametrize("pattern", ["result.json", "result_s*.json", "_result.json"])
def test_an_edited_score_fails_the_audit(copy, pattern):
    edit(next(copy.glob(pattern)), score=100.0)
    done = t09("audit", copy, status=1)
    assert "score 100" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"versions": {"mujoco": "3.0.0"}}, "mujoco was 3.0.0"), ({"device": "cuda:0"}, "device was")],
)
def test_a_difference_under_other_conditions_is_incomparable(copy, change, cause):
    edit(copy / "manifest.json", **change)
    commands = (copy / "commands.jsonl").read_text()
    (copy / "commands.jsonl").write_text(commands.replace("0.36", "0.37", 1))
    assert t09("replay", copy, status=1).stdout.startswith(f"incomparable: {cause}")


def test_a_later_format_is_refused(copy):
    edit(copy / "protocol.json", format=2)
    assert "has format 2" in t09("replay", copy, status=2).stderr


def test_a_runs_own_command_list_repeats_it_with_its_cancel(failure, tmp_path):
    t09("run", "--cmds", failure / "commands.jsonl", "--policy=holosoma", "--out", tmp_path)
    assert (tmp_path / "states.jsonl").read_bytes() == (failure / "states.jsonl").read_bytes()
