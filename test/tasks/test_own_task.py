import shutil

import pytest

from support.processes import ROOT, read_json, t09
from t09_sim.common.errors import InputError
from t09_sim.common.leases import leased_domain
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions
from t09_sim.launching.preparation import prepare_run
from t09_sim.tasks.judging import Scorer

# As it was released, with a judge written by hand.
EXAMPLE = (ROOT / "test/recording/release_0_2_0/cube_into_bin.py").read_text()
AGENT = ROOT / "examples/cube_into_bin_agent.py"


def edited(folder, old="", new=""):
    """The example with one change, and the line of that change."""
    assert old in EXAMPLE
    (folder / "mine.py").write_text(EXAMPLE.replace(old, new, 1))
    return f"{folder}/mine.py:CubeIntoBin", EXAMPLE.partition(old or "\n")[0].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import math", "import no_such_module", "line {line}: ModuleNotFoundError"),
        ("import math", "def (", "line {line}: SyntaxError"),
        ("import math", "raise SystemExit", "line {line}: SystemExit"),
        ("class CubeIntoBin", "class CubeInBin", "did you mean 'CubeInBin'"),
        ("def rules", "def rule", r"line \d+: CubeIntoBin has no method rules"),
        ("def observe", "def look", r"line \d+: the judge has no method observe"),
        ("draw = random.Random(seed).uniform", "draw = 1 / 0", "line {line}: ZeroDivisionError"),
        ("random.Random(seed)", "random", r"line \d+: seed 0 gave two scenes"),
        ('"bin_back"', '"table_top"', r"line \d+: .*two entities are named 'table_top'"),
        (
            "TABLE_HEIGHT + CUBE_EDGE / 2",
            "TABLE_HEIGHT",
            "table_top and cube start inside each other",
        ),
        ("draw(0.5, 0.9)", "1.9", "the robot and table_top start inside"),
        ('"bin_back"', '"bin back"', "letters, digits"),
        ('"bin_back"', '"pelvis"', "choose another"),
        ('"cube", "box"', '"cube", "cone"', "shape of the scene"),
        ("mass=0.05", "mass=0", "none of the free entities"),
        ("mass=0.05", 'mass=float("nan")', "no finite number"),
        ("(0.85, 0.08, 0.08)", "(255, 0, 0)", "from 0 to 1"),
        ("*make_room(shaded_by=table[0]), ", "", "make_room"),
        ('return "Put the red', 'return None  # "', "has to return text"),
    ],
)
def test_a_broken_task_is_refused_with_its_place(tmp_path, old, new, cause):
    task, line = edited(tmp_path, old, new)
    with pytest.raises(InputError, match=f"mine.py.*{cause.format(line=line)}"):
        prepare_run(SimOptions(task=task, policy="holosoma"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "mine.py"}, "FILE_OR_MODULE:CLASS"),
        ({"task": "missing.py:Task"}, "does not exist"),
        ({"task": "no_such.module:Task"}, "No module named"),
        ({"variation": "table"}, "appearance and camera"),
        ({"agent": "vision"}, "knows only T09"),
        ({"layout": 1}, r"0 \(standard\)"),
    ],
)
def test_options_that_do_not_fit_the_task_are_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        prepare_run(
            SimOptions.parse({"task": edited(tmp_path)[0], "policy": "holosoma", **options})
        )


@pytest.mark.parametrize("mistake", ["1 / (state.step - 7)", "if state.step == 7: return True"])
def test_a_judge_that_fails_gives_an_error_and_no_score(tmp_path, mistake):
    old = 'cube = state.objects["cube"]'
    task, line = edited(tmp_path, old, f"{mistake}\n        {old}")
    simulation = SimOptions(task=task, policy="holosoma").open_simulation()
    setup = make_setup(simulation, 0, 0)
    scorer = Scorer(simulation.task.judge(setup), setup.final_steps)
    episode = Episode(simulation, setup, [scorer.observe])
    episode.begin()
    episode.end("done")
    assert (scorer.verdict.outcome, scorer.verdict.score) == ("error", None)
    assert "step 7" in scorer.verdict.detail
    assert (f"mine.py, line {line}" in scorer.verdict.detail) == ("/" in mistake)


@pytest.mark.slow
def test_the_example_gets_all_tools_and_opening_its_run_imports_nothing(tmp_path):
    assert EXAMPLE.count("\n") < 120
    sign = tmp_path / "imported"
    task, _ = edited(tmp_path, "import math", f"import math; open({str(sign)!r}, 'w')")
    out, flags = tmp_path / "run", ("--policy=holosoma", "--variation=camera", "--record")
    t09("eval", "--task", task, "--agent", AGENT, "--seeds=1", *flags, "--out", out)
    result = read_json((episode := out / "s1_l0") / "result.json")
    assert (result["score"], result["task"], result["changed"]) == (100, "CubeIntoBin", ["task"])
    sign.unlink()
    assert "checked only with --task" in t09("audit", out).stdout
    t09("report", out)
    assert "Cube height" in (out / "report.html").read_text()
    with leased_domain() as domain:
        replay = ("launch", "replay", f"bag:={episode}", "rate:=0", f"out:={tmp_path / 'again'}")
        for command in (("replay", episode), replay):
            assert "name it again" in t09(*command, status=2).stderr
        assert not sign.exists()
        t09(*replay, f"task:={task}", env={"ROS_DOMAIN_ID": str(domain)})
    assert read_json(tmp_path / "again/result.json") == result
    assert t09("replay", episode, "--task", task).stdout.startswith("reproduced")
    strict, _ = edited(tmp_path, ">= 0.02", ">= 0")
    assert "has success True" in t09("audit", out, "--task", strict, status=1).stdout


@pytest.mark.slow
def test_doing_nothing_fails_the_example_and_has_a_video(tmp_path):
    shutil.copy(ROOT / "examples/cube_into_bin.py", tmp_path / "my_module.py")
    (tmp_path / "none.json").write_text("[]")
    flags = ("--task=my_module:CubeIntoBin", "--cmds=none.json", "--policy=holosoma")
    assert "FAILURE (not_lifted), score 0" in t09("run", *flags, "--out=run", cwd=tmp_path).stdout
    assert t09("video", tmp_path / "run").stdout.strip().endswith("score=0.0.mp4")
