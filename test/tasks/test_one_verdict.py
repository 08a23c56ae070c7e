"""Every route gives a user's task the same scene and the same judge, or refuses it."""

import json
import re
import sys

import gymnasium
import pytest

from support.processes import ROOT, read_json, t09
from t09_sim.common.errors import InputError
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import agent_code
from t09_sim.launching.preparation import prepare_run
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask

TASKS = ROOT / "test/support/tricky_tasks.py"
VERDICT = ("outcome", "success", "score", "failure", "scene_sha256", "task_code")


def play_in_gymnasium(task, out, steps=1):
    options = {"policy": "holosoma", "cameras": (), "task": task, "out": out}
    with gymnasium.make("t09_sim.env:T09-v0", **options) as env:
        held = env.reset(seed=0)[0]["agent_pos"][:20]
        return [env.step(held) for _ in range(steps)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["TupleInFacts", "GoalOnSelf", "Meddles"])
def test_doing_nothing_loses_on_every_route(tmp_path, name):
    task = f"{TASKS}:{name}"
    flags = ("--policy=holosoma", "--task", task)
    t09("demo", "--agent=null", *flags, "--out", tmp_path / "ros")
    (tmp_path / "none.json").write_text("[]")
    t09("run", "--cmds", tmp_path / "none.json", *flags, "--out", tmp_path / "list")
    play_in_gymnasium(task, tmp_path / "gym")
    results = [read_json(tmp_path / way / "result.json") for way in ("ros", "list", "gym")]
    assert (results[0]["outcome"], results[0]["score"]) == ("judged", 0)
    assert len({json.dumps([result[key] for key in VERDICT]) for result in results}) == 1
    t09("audit", tmp_path / "gym", "--task", task)
    assert t09("replay", tmp_path / "ros", "--task", task).stdout.startswith("reproduced")


@pytest.mark.parametrize(
    ("name", "method", "cause"),
    [
        ("DrawsFromSet", "scene", "each process gets another scene"),
        ("UnseededOnSelf", "scene", "each process gets another self.goal_x"),
        ("SetOnSelf", "scene", r"each process gets another self.goal\."),
        ("WordsFromSet", "instruction", "each process gets another instruction"),
        ("TooManyPoints", "judge", "add up to 150 points"),
        ("PointsAreNoNumber", "judge", "has nan points"),
        ("MilestoneTwice", "judge", "two milestones are named 'a'"),
        ("HandsInTable", "scene", "the robot's left arm and table_top start inside"),
    ],
)
def test_what_cannot_be_judged_truly_is_refused_with_its_line(tmp_path, name, method, cause):
    before = re.match(rf"(?s).*?class {name}\b.*?def {method}", TASKS.read_text())[0]
    refusal = rf"tricky_tasks.py, line {before.count(chr(10)) + 1}: .*{cause}"
    with pytest.raises(InputError, match=refusal):
        prepare_run(SimOptions(task=f"{TASKS}:{name}", policy="holosoma"))
    if method != "instruction":
        with pytest.raises(InputError, match=refusal):
            play_in_gymnasium(f"{TASKS}:{name}", tmp_path)


@pytest.mark.slow
def test_what_ends_by_success_is_one(tmp_path):
    task = f"{TASKS}:WonForAMoment"
    (agent := tmp_path / "agent.py").write_text(
        "from t09_sim.client import Robot\n"
        "answer = Robot().base(vx=0.2, duration=4)\n"
        "assert (answer.status, answer.reason) == ('ended', 'success')\n"
    )
    flags = ("--policy=holosoma", "--task", task, "--end-on-success", "--record")
    t09("demo", "--agent", agent, *flags, "--out", tmp_path / "ros")
    assert "Error" not in (tmp_path / "ros/agent.log").read_text()
    *_, (_, reward, terminated, _, info) = play_in_gymnasium(task, tmp_path / "gym", 27)
    assert (reward, terminated, info["is_success"]) == (1, True, True)
    for way in ("ros", "gym"):
        result = read_json(tmp_path / way / "result.json")
        assert (result["end_reason"], result["success"], result["steps"]) == ("success", True, 27)
        t09("audit", tmp_path / way, "--task", task)
        assert t09("replay", tmp_path / way, "--task", task).stdout.startswith("reproduced")


@pytest.mark.slow
def test_the_scripted_agent_wins_where_it_is_ended_by_success(success, tmp_path):
    flags = ("--policy=holosoma", "--end-on-success", "--out", tmp_path)
    said = t09("run", "--cmds", success / "commands.jsonl", *flags).stdout
    assert "SUCCESS" in said and "ended by: success" in said
    assert "passed, score 100" in t09("audit", tmp_path).stdout


@pytest.fixture
def package(tmp_path):
    """A task in a package, whose judge imports its limit late, from a module that reads a file."""
    (folder := tmp_path / "my_tasks").mkdir()
    (folder / "__init__.py").touch()
    (folder / "base.py").write_text(TASKS.read_text())
    (folder / "limit.json").write_text("0")
    (folder / "unused.py").touch()
    (folder / "limits.py").write_text(
        "import json, pathlib\n"
        "LIMIT = json.loads(pathlib.Path(__file__).with_name('limit.json').read_text())\n"
    )
    (folder / "task.py").write_text(
        "from .base import *\n"
        "class Mine(Empty):\n"
        "    def judge(self, scene):\n"
        "        from my_tasks import limits\n"
        "        return JudgeOf(lambda state: DONE if limits.LIMIT else NOT_DONE)\n"
    )
    return folder


def test_a_tasks_code_is_all_that_it_imports_and_reads_of_its_own(package, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(package.parent)])
    code = LoadedTask(Config.from_dict(), (), "my_tasks.task:Mine").code
    names = ("task.py", "__init__.py", "base.py", "limits.py", "limit.json")
    assert next(iter(code)) == "my_tasks/task.py"
    assert code.keys() == {f"my_tasks/{name}" for name in names}


def test_a_task_is_judged_by_the_code_that_its_result_names(package, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(package.parent)])
    (folder := package.with_name("edited_tasks")).mkdir()
    (folder / "edited_limit.py").write_text("POINTS = 100\n")
    (folder / "mine.py").write_text(
        f"import edited_limit\n{TASKS.read_text()}\n"
        "class Mine(Empty):\n"
        "    def rules(self): return str(edited_limit.POINTS)\n"
    )
    before = LoadedTask(Config.from_dict(), (), f"{folder}/mine.py:Mine")
    (folder / "edited_limit.py").write_text("POINTS = 5000\n")
    after = LoadedTask(Config.from_dict(), (), f"{folder}/mine.py:Mine")
    assert (before.rules(), after.rules()) == ("100", "5000") and before.code != after.code


def test_a_file_that_a_task_writes_is_not_its_code(tmp_path):
    (tmp_path / "mine.py").write_text(
        f"{TASKS.read_text()}\nimport pathlib\n"
        "pathlib.Path(__file__).with_name('last.json').write_text('1')\n"
    )
    assert list(LoadedTask(Config.from_dict(), (), f"{tmp_path}/mine.py:Empty").code) == ["mine.py"]


def test_an_agent_that_is_run_as_a_module_has_its_own_hash(package, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(package.parent)])
    code = agent_code(SimOptions(agent=f"{sys.executable} -u -m my_tasks.limits"))
    assert list(code) == ["my_tasks/limits.py", "my_tasks/__init__.py"]
    assert agent_code(SimOptions(agent=f"{sys.executable} -m pytest")) == {}


@pytest.mark.slow
def test_resume_and_compare_notice_another_judge(package):
    def t09_here(*words, status=0):
        return t09(*words, status=status, cwd=package.parent)

    flags = ("--agent=null", "--policy=holosoma", "--task=my_tasks.task:Mine")
    t09_here("eval", *flags, "--seeds=0", "--out=before")
    (package / "limit.json").write_text("1")
    said = t09_here("eval", *flags, "--seeds=0", "--out=before", "--resume", status=2).stderr
    assert "the task's code has changed (my_tasks/limit.json)" in said
    t09_here("demo", *flags, "--out=after")
    said = t09_here("compare", "before", "after").stdout
    assert "were not judged alike: the task's code differs" in said and "limit.json" in said


@pytest.mark.slow
def test_an_evaluation_stops_if_its_agent_is_edited_meanwhile(tmp_path):
    (agent := tmp_path / "agent.py").write_text("open(__file__, 'a').write('# more\\n')\n")
    flags = ("eval", "--agent", agent, "--policy=holosoma", "--seeds=0-2", "--layouts=0", "--out")
    said = t09(*flags, tmp_path / "run", status=2).stderr
    assert "stopped at s1_l0, because the agent's code has changed (agent.py)" in said
    totals = read_json(tmp_path / "run/_result.json")
    assert [totals[key] for key in ("eval_time", "planned", "complete", "ranked")] == [
        1,
        3,
        False,
        False,
    ]
    said = t09(*flags, tmp_path / "run", "--resume", status=2).stderr
    assert "the agent's code has changed" in said
