"""What commit 29dd34b wrote, less its logs, pictures and pages. All walk with Holosoma.

- `variation/`: `t09 demo --variation all --seed 5 --layout 1 --record`, with a short walk. The
  bag has a stand-in for the URDF, which is not ours to commit.
- `setpoints/`: `t09 demo` with two chunks of five setpoints.
- `own_task/`: `t09 eval --agent null --seeds 0-1` of `cube_into_bin.py`, which lies beside it.
- `sweep/`: `t09 eval --agent null --sweep --seeds 0 --layouts 0`.
- `wins.tar.xz`: `scripted` on seed 7400 in layout 2, by that commit and by fc1a2ae, without
  key frames.

All but the last have cameras of 32 x 24.
"""

import json
import shutil

import pytest

from support.processes import ROOT, read_json, t09
from t09_sim.common.leases import leased_domain
from t09_sim.learning.demonstrations import read_demonstration
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.loading import LoadedTask
from t09_sim.viewers.report import write_report

TASK = "--task=cube_into_bin.py:CubeIntoBin"
EVAL = ("eval", "--agent=null", "--policy=holosoma", "--config=small.yaml")


@pytest.fixture
def runs(tmp_path):
    folder = shutil.copytree(ROOT / "test/recording/release_0_2_0", tmp_path / "runs")
    (folder / "small.yaml").write_text("robot: {cameras: {width: 32, height: 24}}")
    shutil.unpack_archive(folder / "wins.tar.xz", folder, filter="data")
    return folder


@pytest.mark.parametrize("name", ["variation", "setpoints", "own_task", "sweep"])
def test_each_opens_whole(runs, name):
    run = StoredRun(runs / name)
    assert "No milestone was reached; the agent finished" in write_report(run).read_text()
    assert all(entry.is_judged and not entry.damage for entry in run.entries)
    assert not [caveat for caveat in run.caveats() if "Damaged" in caveat or "Mixed" in caveat]
    assert len(read_demonstration(StoredEpisode(run.entries[0].folder)).actions) >= 25


def test_their_seeds_still_give_the_same_scenes(runs, released):
    for entry in (*StoredRun(runs / "sweep").entries, *StoredRun(released / "evaluation").entries):
        setup = StoredEpisode(entry.folder).setup
        today = LoadedTask(setup.config, setup.variation).scene(setup.seed, setup.layout)
        assert entry.depends_on.scene_sha256 == scene_sha256(today), entry.name


@pytest.mark.slow
def test_they_pass_their_audits_and_are_simulated_again(runs):
    for name, task in (("variation", ()), ("setpoints", ()), ("own_task/s1_l0", (TASK,))):
        t09("audit", name, *task, cwd=runs)
        assert t09("replay", name, *task, cwd=runs).stdout.startswith(("equivalent", "reproduced"))
    assert t09("audit", runs / "sweep").stdout.count("passed") == 9
    assert t09("video", runs / "variation").stdout.strip().endswith(".mp4")


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_win_under_other_dynamics_is_equivalent(runs, release):
    said = t09("replay", runs / f"win_{release}").stdout
    assert said.startswith("equivalent: ") and said.endswith("score 100\n")


@pytest.mark.slow
def test_a_win_without_setpoints_is_exported_from_its_new_simulation(runs):
    stored = StoredEpisode(runs / "win_0.1.0")
    last = read_demonstration(stored).states[-1].objects["ball"].pose.position
    assert stored.setup.scene["goal"].outside_by(last) < 0
    assert (last != stored.states[-1].objects["ball"].pose.position).any()


def test_another_verdict_under_other_dynamics_names_the_release_that_reproduces_it(runs):
    file = runs / "variation/result.json"
    file.write_text(json.dumps(read_json(file) | {"score": 5.0, "failure": "never_reached"}))
    said = t09("replay", file.parent, status=1).stdout
    assert said.startswith("incomparable: ") and "use release 0.2.0 (commit 29dd34b)" in said


def test_lost_commands_are_not_equivalent_to_a_failure(runs):
    (runs / "setpoints/commands.jsonl").write_text("")
    said = t09("replay", runs / "setpoints", status=1).stdout
    assert said == "different: commands.jsonl does not match its hash in the manifest\n"


def test_damaged_flags_do_not_stop_the_report(runs):
    file = runs / "own_task/evaluation.json"
    file.write_text(json.dumps(read_json(file) | {"flags": None}))
    assert "evaluation.json" in write_report(StoredRun(file.parent)).read_text()


@pytest.mark.slow
def test_a_bag_with_variations_gets_the_same_verdict(runs):
    with leased_domain() as domain:
        values = ("bag:=variation", "rate:=0", "out:=again")
        t09("launch", "replay", *values, env={"ROS_DOMAIN_ID": str(domain)}, cwd=runs)
    stored, again = (read_json(runs / name / "result.json") for name in ("variation", "again"))
    assert stored.items() <= again.items()


@pytest.mark.slow
def test_an_evaluation_of_a_users_task_resumes_and_compares_with_todays(runs):
    old = shutil.copytree(runs / "own_task", runs / "old")
    (runs / "own_task/s1_l0/result.json").unlink()
    flags = (*EVAL, TASK, "--seeds=0-1", "--out=own_task", "--resume")
    done = t09(*flags, cwd=runs)
    assert "1 of 2 episodes to run" in done.stderr and "Mixed: the episodes ran on" in done.stdout
    (pair,) = json.loads(t09("compare", old, runs / "own_task", "--json").stdout)["pairs"]
    assert (pair["shared"], list(pair["protocol_differences"])) == (2, ["dynamics"])
    with (runs / "cube_into_bin.py").open("a") as file:
        file.write("# edited\n")
    assert "the task's code has changed" in t09(*flags, cwd=runs, status=2).stderr
