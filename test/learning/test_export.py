"""With the real lerobot, in its own environment."""

import json
import shutil
import signal

import gymnasium
import numpy as np
import pytest
from pyarrow import parquet

from support.processes import T09, Started, read_json, t09, wait_for
from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json_lines
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.learning.demonstrations import read_demonstration
from t09_sim.provision.environments import prepare_environment
from t09_sim.recording.folder import StoredEpisode
from t09_sim.robot.policy_inputs import fit_image
from t09_sim.viewers.video import count_frames

READ_DATASET = """
import sys, numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset
data = LeRobotDataset("local/t09", sys.argv[1], video_backend="pyav")
assert (data.meta.info.codebase_version, data.fps, data.num_episodes) == ("v3.0", 25, 2)
frames = [data[index] for index in range(len(data))]
np.savez(sys.argv[2], **{key: np.array([it[key] for it in frames]) for key in frames[0]})
"""


def store_two_episodes(out):
    """Returns what Gymnasium showed before each step, and the action that followed."""
    shown = []
    options = {"policy": "holosoma", "image_size": 64, "variation": "camera", "out": out}
    with gymnasium.make("t09_sim.env:T09-v0", **options) as env:
        for seed in (1, 2):
            seen, info = env.reset(seed=seed)
            action = seen["agent_pos"][:20].copy()
            action[[2, 19]] = 0.7, 1
            for _ in range(20):
                shown.append((seen, action, info["instruction"]))
                seen = env.step(action)[0]
    return shown


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_a_killed_export_resumes_and_holds_what_gymnasium_showed(tmp_path):
    python, shown = prepare_environment("lerobot"), store_two_episodes(tmp_path / "run")
    export = (
        "export",
        tmp_path / "run",
        tmp_path / "run/episode_0002",
        "--out",
        tmp_path / "data",
        "--image-size=64",
    )
    assert "2 failed, which --all takes too" in t09(*export, status=2).stderr
    assert (
        "such as 64 x 64, and not 63 x 63"
        in t09(*export, "--all", "--image-size=63", status=2).stderr
    )
    with Started([*T09, *export, "--all", "--workers=1"]) as killed:
        wait_for(lambda: list(tmp_path.glob("data.partial/" + "?" * 16)), 300)
        killed.process.send_signal(signal.SIGKILL)
        wait_for(lambda: not killed.family())
    assert not (tmp_path / "data").exists()
    assert "of 2 episodes are done already" in t09(*export, "--all").stderr
    assert not (tmp_path / "data.partial").exists()
    assert "exists already" in t09(*export, "--all", status=2).stderr
    assert [it["seed"] for it in read_json(tmp_path / "data/meta/t09_episodes.json")] == [1, 2]

    reading = [python, "-c", READ_DATASET, tmp_path / "data", tmp_path / "frames.npz"]
    with Started(reading, env={"PYTHONPATH": "", "HF_HUB_OFFLINE": "1"}) as reader:
        reader.finish()
    frames = dict(np.load(tmp_path / "frames.npz"))
    assert len(frames["action"]) == 2 * (20 + 25)
    for index, (seen, action, instruction) in zip([*range(20), *range(45, 65)], shown, strict=True):
        assert frames["task"][index] == instruction
        assert frames["action"][index] == pytest.approx(action, abs=1e-6)
        assert frames["observation.state"][index] == pytest.approx(seen["agent_pos"], abs=1e-6)
        for name, image in seen["pixels"].items():
            decoded = 255 * frames[f"observation.images.{name}"][index].transpose(1, 2, 0)
            assert np.abs(decoded - image).mean() < 5


def test_an_episode_without_setpoints_gets_them_by_simulating_it_again(failure, tmp_path):
    old = shutil.copytree(failure, tmp_path / "old", ignore=shutil.ignore_patterns("bag", "setp*"))
    expected = read_demonstration(StoredEpisode(failure)).actions
    assert read_demonstration(StoredEpisode(old)).actions == pytest.approx(expected, abs=1e-6)
    assert expected[:, 0].sum() / 25 == pytest.approx(0.36 * 3.6, abs=0.1)
    rows = StoredEpisode(old).rows("states.jsonl")
    rows[9]["pelvis"][0] += 0.001
    (old / "states.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(InputError, match=r"does not repeat .* step 9, pelvis\[0\]"):
        read_demonstration(StoredEpisode(old))


def test_a_released_episode_without_setpoints_is_simulated_again(released):
    demonstration = read_demonstration(StoredEpisode(released / "episode"))
    assert (len(demonstration.states), demonstration.actions.shape) == (36, (35, 20))


@pytest.mark.slow
def test_one_command_makes_a_dataset_of_several_tasks_for_openpi_and_groot(tmp_path):
    flags = ("--suite=press_button,open_door", "--seeds=3", "--layouts=0", "--policy=holosoma")
    shown = ("--image-size=32", "--cameras=cam_head", "--state=setpoint", "--format=v2.1")
    t09("demonstrate", *flags, *shown, "--out", tmp_path / "data")
    meta = tmp_path / "data/meta"
    info, modality = read_json(meta / "info.json"), read_json(meta / "modality.json")
    assert (info["codebase_version"], list(modality["video"])) == ("v2.1", ["cam_head"])
    assert modality["state"] == modality["action"]
    tasks, episodes = (list(read_json_lines(meta / f"{it}.jsonl")) for it in ("tasks", "episodes"))
    states = []
    for index, source in enumerate(read_json(meta / "t09_episodes.json")):
        stored = StoredEpisode(tmp_path / "data.episodes" / source["name"])
        place = {"episode_chunk": 0, "episode_index": index}
        table = parquet.read_table(
            tmp_path / "data" / info["data_path"].format(**place)
        ).to_pydict()
        video = info["video_path"].format(video_key="observation.images.cam_head", **place)
        frames = count_frames(tmp_path / "data" / video)
        assert frames == len(table["action"]) == episodes[index]["length"] < len(stored.states)
        assert tasks[table["task_index"][0]]["task"] == stored.setup.instruction
        assert stored.result["changed"] == ["disturbances"]
        states += table["observation.state"]
    assert len(tasks) == 2 and np.shape(states) == (info["total_frames"], 20)
    statistics = read_json(meta / "stats.json")["observation.state"]
    assert statistics["std"] == pytest.approx(np.std(states, axis=0), abs=1e-6)
    assert statistics["q99"] == pytest.approx(np.quantile(states, 0.99, axis=0), abs=1e-6)


def test_only_the_steps_in_which_nothing_happens_are_pauses(simulation, tmp_path):
    commands = [json.dumps({"kind": "hand", "side": "left", "close": it}) for it in (1, 1, 1, 0)]
    run_commands(simulation, make_setup(simulation, 0, 0), map(ListedCommand, commands), tmp_path)
    demonstration = read_demonstration(StoredEpisode(tmp_path))
    kept = demonstration.list_steps(skips_pauses=True, last_steps=25)
    assert {*range(8), *range(45, 53), *range(60, 85)} <= set(kept)
    assert not set(range(25, 45)) & set(kept)


@pytest.mark.parametrize("size", [224, 96, 50])
def test_a_small_image_is_what_shrinking_the_cameras_own_gives(episode, size):
    """That is how released versions made them, so a policy of theirs has to see the same."""
    episode.execute('{"kind": "squat", "level": 0.6}')

    def draw(step):
        episode.step = episode.simulation._step = step  # which seeds the noise
        shrunk = [fit_image(image, size) for image in episode.capture().values()]
        return np.array([shrunk, list(episode.capture_for_policy(size).values())], float)

    draws = np.array([draw(step) for step in range(8)])
    shrunk, small = draws.mean(axis=0)
    shifted = min(np.abs(np.roll(shrunk, 1, axis) - small).mean() for axis in (1, 2))
    assert np.abs(shrunk - small).mean() < min(1.5, shifted / 3)
    noise_then, noise_now = np.sqrt(draws.var(axis=0).mean(axis=(1, 2, 3, 4)))
    assert noise_now == pytest.approx(noise_then, abs=0.1)
