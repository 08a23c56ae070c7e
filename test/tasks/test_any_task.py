"""What T09 has, any task can have."""

import shutil

import pytest
from rclpy.serialization import deserialize_message
from visualization_msgs.msg import MarkerArray

from support.models import write_cup
from support.processes import ROOT, python_agent, read_json, t09
from t09_sim.analysis.diagnosis import diagnose
from t09_sim.common.errors import InputError
from t09_sim.common.leases import leased_domain
from t09_sim.env.manual import manual_for
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.plan import EvalOptions, plan_episodes
from t09_sim.launching.preparation import prepare_run
from t09_sim.learning.demonstrations import read_demonstration
from t09_sim.recording.bag import find_bag_files, open_bag
from t09_sim.recording.folder import StoredEpisode
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.variations import VARIATIONS

VARIED, WALK = (f"{ROOT}/test/support/full_tasks.py:{name}" for name in ("Varied", "Walk"))


def load(task, **options):
    chosen = SimOptions(task=task, **options)
    return chosen.load_task(chosen.load_config())


def test_a_built_in_task_can_be_named():
    assert SimOptions(task=" Pick_Ball") == SimOptions(task="")
    with pytest.raises(InputError, match="did you mean 'pick_ball'"):
        load("pickball")


@pytest.mark.parametrize(
    ("options", "text", "budget"),
    [
        ({}, "", (7, 400)),
        ({"scale": 2}, "", (14, 800)),
        ({}, "task: {budget: {steps: 3000}}", (7, 3000)),
    ],
)
def test_a_task_has_its_own_budget_which_a_run_can_change(tmp_path, options, text, budget):
    (file := tmp_path / "mine.yaml").write_text(text)
    limits = (
        SimOptions(task=VARIED, config=file if text else "", **options).load_config().task.budget
    )
    assert (limits.commands, limits.steps) == budget


def test_the_manual_is_true_for_the_task(simulation):
    task = load(VARIED)
    manual = manual_for(task, task.config, simulation.policy.gait)
    assert "Stand so that the tray is" in manual and manual.endswith("Hold the can from above.\n")
    assert "the square" not in manual and "ball" not in manual.replace("a ball or can", "")


@pytest.mark.parametrize("variation", [*VARIATIONS, "all"])
def test_each_variation_changes_a_task_that_allows_it_and_keeps_it_sound(variation):
    plain, varied = load(VARIED), load(VARIED, variation=variation)
    for seed in range(12):
        scene = varied.check_episode(seed, 0)
        drawn = [task.draw(seed, 0) for task in (plain, varied)]
        assert len({(scene_sha256(it.scene), it.instruction) for it in drawn}) == 2
        top = scene["desk_top"]
        for thing in (*scene.free, scene["tray"]):
            assert thing.solids.heights(thing.pose)[0] == pytest.approx(top.surface[2], abs=1e-6)
            assert top.outside_by(thing.position) < 0
        assert scene["desk_leg_0"].surface[2] == pytest.approx(top.position[2] - 0.02)
    assert ("anywhere" in varied.rules()) == (variation in ("table", "all"))


def test_all_and_a_sweep_mean_what_the_task_allows():
    options = prepare_run(SimOptions(task=WALK, variation="all", policy="holosoma"))
    assert options.variation == "appearance,camera"
    plan = plan_episodes(EvalOptions(task=WALK, sweep=True, seeds="0", agent="null"))
    assert [it.condition for it in plan] == ["none", "appearance", "camera", "appearance+camera"]
    with pytest.raises(InputError, match="has no method solve"):
        prepare_run(SimOptions(task=VARIED, agent="scripted", policy="holosoma"))


@pytest.mark.slow
def test_only_a_privileged_agent_gets_the_truth_and_its_result_says_so(tmp_path):
    agent = python_agent(tmp_path, "print(robot.truth().state.objects['ball'].contacts)")
    for name, flags in (("told", ["--privileged"]), ("untold", [])):
        t09("demo", "--agent", agent, "--policy=holosoma", *flags, "--out", tmp_path / name)
        assert read_json(tmp_path / name / "result.json")["privileged"] == bool(flags)
    assert "('floor',)" in (tmp_path / "told/agent.log").read_text()
    assert "run it with --privileged" in (tmp_path / "untold/agent.log").read_text()


@pytest.mark.slow
def test_a_task_in_which_nothing_moves_is_solved_and_shown(tmp_path):
    flags = ("--task", WALK, "--policy=holosoma", "--seeds=0", "--out", tmp_path)
    t09("eval", "--agent=scripted", *flags)
    assert read_json(tmp_path / "s0_l0/result.json")["score"] == 100
    assert "Robot height" in (tmp_path / "report.html").read_text()
    t09("audit", tmp_path, "--task", WALK)


@pytest.mark.slow
def test_the_example_with_predicates_is_won_by_its_agent(tmp_path):
    task = f"{ROOT}/examples/cube_into_bin.py:CubeIntoBin"
    agent = ROOT / "examples/cube_into_bin_agent.py"
    t09("demo", "--task", task, "--agent", agent, "--policy=holosoma", "--out", tmp_path)
    result = read_json(tmp_path / "result.json")
    assert (result["score"], list(result["milestones"])) == (100, ["lifted", "over_bin"])


@pytest.mark.slow
def test_a_run_with_a_mesh_and_a_joint_needs_nothing_but_its_folder(tmp_path):
    task, out = f"{ROOT}/examples/mug_in_drawer.py:MugInDrawer", tmp_path / "run"
    env = {"MUG": str(write_cup(tmp_path / "model"))}
    t09("demo", "--task", task, "--policy=holosoma", "--record", "--out", out, env=env)
    stored = StoredEpisode(out)
    assert (stored.result["score"], stored.setup.steps_max) == (100, 1000)
    assert not diagnose(stored).incidents
    way = [state.joints["cabinet_drawer_0"].position for state in stored.states]
    touched = {(it.entity, it.part) for state in stored.states for it in state.robot_contacts}
    assert ("cabinet_drawer_0", "handle") in touched
    assert (way[0], way[-1]) == pytest.approx((0.25, 0), abs=0.01)
    assert t09("replay", out, "--task", task, env=env).stdout.startswith("reproduced")
    with leased_domain() as domain:
        values = (f"bag:={out}", "rate:=0", f"task:={task}", f"out:={tmp_path / 'again'}")
        t09("launch", "replay", *values, env=env | {"ROS_DOMAIN_ID": str(domain)})
    assert read_json(tmp_path / "again/result.json") == stored.result
    with open_bag(find_bag_files(out)) as bag:
        data = next(it.data for it in bag.messages() if it.topic.endswith("truth/markers"))
        assert "/t09/truth/scene" in bag.types
    meshes = {it.mesh_resource for it in deserialize_message(data, MarkerArray).markers} - {""}
    assert [address.startswith("package://t09_g1/") for address in meshes] == [True]
    shutil.rmtree(tmp_path / "model")
    t09("audit", out)
    t09("report", out)
    assert len(read_demonstration(stored).actions) == len(stored.states) - 1
