"""With the real lerobot, in its own environment."""

import json
import shutil
import signal

import gymnasium
import numpy as np
import pytest

from support.processes import T09, Started, read_json, t09, wait_for
from t09_sim.common.errors import InputError
from t09_sim.learning.demonstrations import read_demonstration
from t09_sim.provision.environments import prepare_environment
from t09_sim.recording.folder import StoredEpisode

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
    with Started([*T09, *export, "--all"]) as killed:
        wait_for(lambda: list(tmp_path.glob("data.partial/" + "?" * 16)), 300)
        killed.process.send_signal(signal.SIGKILL)
    assert not (tmp_path / "data").exists()
    assert "1/2 run is done already" in t09(*export, "--all").stderr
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
