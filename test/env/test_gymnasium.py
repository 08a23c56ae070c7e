import shutil
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from support.open_loop import play_open_loop
from support.processes import ROOT, python_agent, read_json, run, t09
from support.setpoint_streams import draw_stream
from t09_sim.common.errors import InputError
from t09_sim.learning.demonstrations import read_demonstration
from t09_sim.recording import benchmark_result
from t09_sim.recording.folder import StoredEpisode, numbered_folder

make = partial(gymnasium.make, "t09_sim.env:T09-v0", policy="holosoma")


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("options", [{"cameras": ()}, {"cameras": ["cam_head"], "image_size": 32}])
def test_it_passes_gymnasiums_checks(options):
    with make(**options) as env:
        check_env(env.unwrapped)


def test_it_runs_in_worker_processes_without_ros():
    script = """
import sys, gymnasium
envs = gymnasium.make_vec("t09_sim.env:T09-v0", 2, "async", policy="holosoma", image_size=64)
seen, info = envs.reset(seed=[3, 4])
seen, *_ = envs.step(seen["agent_pos"][:, :20])
envs.close()
images = seen["pixels"]["cam_right_wrist"]
assert images.shape == (2, 64, 64, 3) and (images[0] != images[1]).any()
assert info["instruction"][0] != info["instruction"][1]
assert not {"rclpy", "t09_msgs"} & sys.modules.keys()
"""
    run([sys.executable, "-c", script], env={"PYTHONPATH": "", "LD_LIBRARY_PATH": ""})


@pytest.mark.slow
def test_the_scripted_agents_actions_win_again_open_loop(success, tmp_path):
    actions = read_demonstration(StoredEpisode(success)).actions
    assert actions.dtype == np.float32
    info, reward = play_open_loop(actions, 0, 0, policy="holosoma", out=tmp_path)
    assert info["is_success"] and (info["score"], reward) == (100, pytest.approx(1))
    result = read_json(tmp_path / "result.json")
    assert (result["end_reason"], result["end_on_success"]) == ("success", True)
    assert (result["commands"], result["ranked"]) == (0, True)
    assert "passed, score 100" in t09("audit", tmp_path).stdout
    assert t09("replay", tmp_path).stdout.startswith("reproduced")
    assert len(StoredEpisode(tmp_path).outline) < 12


@pytest.mark.slow
def test_ros_and_a_list_and_gymnasium_give_the_same_states(tmp_path):
    rows = draw_stream("jumping", 4, 90).astype(np.float32)
    np.save(tmp_path / "rows.npy", rows)
    agent = f"""
import numpy as np
for chunk in np.split(np.load("{tmp_path}/rows.npy"), [1, 40]):
    assert robot.step(chunk).ok
assert robot.step([[0] * 19]).reason == "not_a_setpoint"
np.save("{tmp_path}/seen.npy", robot.state.as_vector())
robot.finish()
"""
    flags = ("--policy=holosoma", "--seed=5")
    t09("demo", *flags, "--agent", python_agent(tmp_path, agent), "--out", tmp_path / "ros")
    t09("run", *flags, "--cmds", tmp_path / "ros/commands.jsonl", "--out", tmp_path / "list")
    with make(cameras=(), out=tmp_path / "gym") as env:
        env.reset(seed=5)
        seen = [env.step(row)[0] for row in rows][-1]
    assert np.array_equal(seen["agent_pos"], np.load(tmp_path / "seen.npy"))
    for name in ("states.jsonl", "setpoints.jsonl"):
        assert len({(tmp_path / way / name).read_text() for way in ("ros", "list", "gym")}) == 1


def test_the_budget_truncates_and_a_bad_action_moves_nothing():
    with make(cameras=(), config={"task": {"budget": {"steps": 3}}}) as env:
        held = env.reset(seed=0)[0]["agent_pos"][:20]
        for action, said in ((held[1:], "20 numbers, not 19"), (held * np.nan, r"action\[0\]")):
            with pytest.raises(ValueError, match=said):
                env.unwrapped.step(action)
        ends = [env.step(held)[2:4] for _ in range(3)]
        assert ends == [(False, False), (False, False), (False, True)]
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(held)


def test_a_training_loop_keeps_its_layout_and_stores_no_episode_without_a_step(tmp_path):
    with make(cameras=(), out=tmp_path) as env:
        env.reset(seed=1, options={"layout": 2})
        seen, info = env.reset()
        env.step([0.2, 0, 0, *seen["agent_pos"][3:20]])  # Python's numbers beside NumPy's
        env.reset()
    totals = read_json(tmp_path / "_result.json")
    assert [(it["seed"], it["layout_id"]) for it in totals["details"].values()] == [
        (info["seed"], 2)
    ]
    assert not list(tmp_path.glob("episode_*"))


def test_it_takes_a_users_task_and_names_bad_options():
    task = f"{ROOT}/examples/cube_into_bin.py:CubeIntoBin"
    with make(cameras=(), task=task, variation=["camera"]) as env:
        assert "bin" in env.reset(seed=1)[1]["instruction"]
        with pytest.raises(InputError, match="unknown layout 2"):
            env.reset(options={"layout": 2})
    with pytest.raises(InputError, match="did you mean 'cam_head'"):
        make(cameras=["cam_hed"])


def test_no_action_inside_the_space_raises():
    with make(cameras=()) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        space = env.action_space
        for action in (np.zeros(20), space.low, space.high, *(space.sample() for _ in range(5))):
            assert env.step(action)[0] in env.observation_space


def test_a_good_reset_works_after_a_refused_one():
    with make(cameras=()) as env:
        with pytest.raises(InputError):
            env.reset(options={"layout": 9})
        held = env.reset(seed=np.int64(1))[0]["agent_pos"][:20]
        assert env.step(held)[4]["seed"] == 1


@pytest.mark.slow
def test_threads_forked_children_and_copies_see_the_same():
    run([sys.executable, ROOT / "test/support/threads_and_forks.py"])


def test_each_episode_costs_the_same_however_many_came_before(tmp_path, failure, monkeypatch):
    result, reads, written = read_json(failure / "result.json"), [], []
    monkeypatch.setattr(benchmark_result, "read_result", lambda it: reads.append(it) or result)
    monkeypatch.setattr(benchmark_result, "write_json", lambda _, it: written.append(it))
    totals = benchmark_result.RunningTotals(tmp_path)
    for index in range(1, 2001):
        totals.add(index)
    assert len(reads) == 2000 and sum(each["eval_time"] for each in written) < 110 * 2000
    assert [each["complete"] for each in (written[99], written[-1])] == [True, False]
    totals.close()
    assert (written[-1]["eval_time"], written[-1]["complete"]) == (2000, True)


def test_the_totals_are_complete_once_a_program_ends_that_closes_nothing(tmp_path, failure):
    for index in range(1, 151):
        numbered_folder(tmp_path, index).mkdir(parents=True, exist_ok=True)
        shutil.copy(failure / "result.json", numbered_folder(tmp_path, index))
    program = (
        "import pathlib, t09_sim.recording.benchmark_result as results\n"
        f"totals = results.RunningTotals(pathlib.Path({str(tmp_path)!r}))\n"
        "for index in range(1, 151): totals.add(index)\n"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    totals = read_json(tmp_path / "_result.json")
    assert (totals["eval_time"], totals["complete"]) == (150, True)
