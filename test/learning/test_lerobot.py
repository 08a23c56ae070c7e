"""With the real LeRobot and Stable-Baselines3, in their own environment."""

import pytest

from support.processes import ROOT, Started, read_json
from t09_sim.provision.environments import prepare_environment
from t09_sim.recording.folder import StoredEpisode

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]
THERE = {"PYTHONPATH": str(ROOT / "examples"), "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}


@pytest.fixture(autouse=True)
def keeping_bytecode(monkeypatch):
    """Or each import of LeRobot would take 20 s."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def run_there(*words, status=0):
    with Started([prepare_environment("lerobot"), *words], env=THERE) as started:
        return started.finish(status)


def test_the_example_serves_each_kind_of_policy_and_ppo_trains(tmp_path):
    printed = run_there("-P", ROOT / "test/support/lerobot_checks.py", tmp_path).stdout
    refusal = "the checkpoint wants observation.state as (20,), and gets (63,)"
    for kind, past in {"act": 0, "diffusion": 2, "smolvla": 0}.items():
        assert f"{kind} with {past} past steps: {refusal}" in printed
    assert "PPO took 8 steps on agent_pos, cam_head," in printed and "ground_truth" in printed


def test_a_tasks_environments_exist_only_during_its_turn():
    program = """
import psutil
from t09_sim.lerobot_plugin.environment import T09EnvConfig
def count():
    return sum("spawn_main" in " ".join(it.cmdline()) for it in psutil.Process().children())
envs = T09EnvConfig(task="suite", policy="holosoma").create_envs(2, use_async_envs=True)
before, env = count(), envs["open_door"][0]
env.reset(seed=[0, 1])
during, frames = count(), env.call("render")
env.close()
print(len(envs), before, during, count(), frames[1].shape)
"""
    assert "12 0 2 0 (224, 672, 3)" in run_there("-c", program).stdout


def test_the_whole_loop_runs_and_lerobot_eval_gives_the_same_episode(tmp_path):
    prepare_environment("lerobot")
    tiny = {"SEEDS": "10000-10001", "STEPS": "200", "TEST_SEEDS": "7", "PORT": "0", "SCALE": "0.1"}
    with Started([ROOT / "examples/learn_press_button.sh", tmp_path], env=tiny) as script:
        script.finish()
    seeing, blind = (StoredEpisode(tmp_path / name / "s7_l0") for name in ("pointing", "blind"))
    assert seeing.rows("setpoints.jsonl")[0] != blind.rows("setpoints.jsonl")[0]
    assert seeing.rows("setpoints.jsonl")[0][0] > 0.05  # it has learned to set off

    (tmp_path / "short.yaml").write_text("task: {budget: {steps: 50}}")
    evaluation = (
        *("-m", "lerobot.scripts.lerobot_eval", f"--output_dir={tmp_path}/theirs", "--seed=7"),
        *(f"--policy.path={tmp_path}/checkpoint", "--own.discover_packages_path=pointing"),
        *("--env.discover_packages_path=t09_sim.lerobot_plugin", "--env.type=t09"),
        *("--env.task=press_button", "--env.policy=holosoma", "--env.state=setpoint"),
        *(f"--env.config={tmp_path}/short.yaml", f"--env.out={tmp_path}/kept"),
        *("--eval.n_episodes=1", "--eval.batch_size=1"),
    )
    refusal = run_there(*evaluation, status=1).stderr
    assert "cam_head as (128, 128, 3), and gets (224, 224, 3)" in refusal
    run_there(*evaluation, "--env.image_size=128")
    theirs = StoredEpisode(tmp_path / "kept/press_button/env_0")
    # That environment has another NumPy, which rounds differently.
    for state, ours in zip(theirs.states, seeing.states, strict=True):
        assert state.joint_positions == pytest.approx(ours.joint_positions, abs=1e-6)
    overall = read_json(tmp_path / "theirs/eval_info.json")["overall"]
    assert 100 * overall["avg_sum_reward"] == pytest.approx(seeing.result["score"])
