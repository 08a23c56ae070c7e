"""The suite's scenes and judges. Each verdict here is earned by the robot, in the physics."""

import importlib
import inspect
import json
import re

import pytest

from support.near_misses import NEAR_MISSES
from support.processes import t09
from support.solving import begin, open_task, run_solver
from support.walkers import needs_agile
from t09_sim.common.errors import InputError
from t09_sim.env.options import SimOptions
from t09_sim.recording.ranking import changes_of
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.registry import BUILT_IN_TASKS, built_in_task
from t09_sim.tasks.scene_checks import find_scene_problems, find_start_problems

HOUSEHOLD = BUILT_IN_TASKS[1:]


def load(task, **options):
    chosen = SimOptions(task=task, **options)
    return chosen.load_task(chosen.load_config())


def test_twelve_tasks_are_listed_and_an_unknown_one_names_them():
    listed = {it["name"]: it for it in json.loads(t09("tasks", "--json").stdout)}
    assert len(listed) == 12
    assert (listed["pick_ball"]["steps"], len(listed["pick_ball"]["layouts"])) == (3000, 3)
    assert all(listed[name]["layouts"] == ["standard", "hard"] for name in HOUSEHOLD)
    assert listed["press_button"]["steps"] < 1000 < listed["tidy_up"]["steps"]
    assert SimOptions(task=" Tidy-Up").task == "tidy_up"
    with pytest.raises(InputError) as error:
        load("make_coffee")
    assert all(name in str(error.value) for name in BUILT_IN_TASKS)


@pytest.mark.parametrize("task", HOUSEHOLD)
def test_its_scenes_are_sound_and_differ(task):
    plain, varied = load(task), load(task, variation="all")
    drawn = [
        it.draw(seed, layout) for it in (plain, varied) for seed in range(4) for layout in (0, 1)
    ]
    for each in drawn:
        assert [*find_scene_problems(each.scene), *find_start_problems(each.scene)] == []
        assert "{" not in each.instruction
    assert len({scene_sha256(it.scene) for it in drawn}) == len(drawn)
    assert len({it.instruction for it in drawn}) > 4


@pytest.mark.parametrize("task", HOUSEHOLD)
def test_its_file_works_as_a_users_own(task):
    kind = built_in_task(task).task_class
    source = inspect.getsource(importlib.import_module(kind.__module__))
    assert set(re.findall(r"^from (t09_sim\S*)", source, re.MULTILINE)) <= {
        "t09_sim.tasks",
        "t09_sim.tasks.predicates",
    }
    copied = load(f"{inspect.getfile(kind)}:{kind.__name__}")
    assert scene_sha256(copied.check_episode(3, 1)) == scene_sha256(load(task).scene(3, 1))
    assert copied.config == load(task).config


@pytest.mark.parametrize("task", HOUSEHOLD)
def test_doing_nothing_scores_nothing_and_is_ranked(task):
    for layout in (0, 1):
        robot, judge, episode = begin(open_task(task), 5, layout)
        assert '"kind": "go_to"' in robot.episode.manual
        robot.finish()
        assert (judge.verdict.outcome, judge.verdict.score) == ("judged", 0)
        assert changes_of(episode.setup, ["go_to"]) == []


@pytest.mark.parametrize(
    "task",
    [it if it == "press_button" else pytest.param(it, marks=pytest.mark.slow) for it in HOUSEHOLD],
)
def test_its_solver_wins_with_budget_to_spare(task):
    verdict, episode = run_solver(open_task(task), 0, 0)
    assert verdict.score == 100, verdict.detail
    assert episode.spent.steps < 0.7 * episode.setup.steps_max


@needs_agile
@pytest.mark.slow
@pytest.mark.parametrize(("seed", "layout"), [(15, 0), (2, 1)])
def test_agile_keeps_its_feet_apart_behind_a_cart(seed, layout):
    simulation, widths = open_task("push_cart", "agile-velocity"), []

    def measure(state):
        left, right = (state.pelvis.to_local(it.position) for it in simulation.robot.feet)
        widths.append(left[1] - right[1])

    verdict, _ = run_solver(simulation, seed, layout, listeners=[measure])
    assert verdict.success, verdict.detail
    assert min(widths) > 0.08


@pytest.mark.slow
@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_no_success(name):
    task, act, failure = NEAR_MISSES[name]
    robot, judge, _ = begin(open_task(task), noise=0)
    act(robot)
    robot.finish()
    assert (judge.verdict.success, judge.verdict.failure) == (False, failure), judge.verdict.detail
