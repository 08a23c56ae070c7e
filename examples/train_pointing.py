"""Trains the policy in `pointing/` on a dataset of `t09 export`, on a CPU.

`lerobot-train` would decode a video for each frame that it draws. This decodes each video once.
"""

import argparse
import time
from pathlib import Path

import av
import numpy as np
import torch
from lerobot.datasets import LeRobotDataset
from lerobot.policies import make_policy, make_pre_post_processors
from pointing.policy import PointingConfig

BATCH, FRAME_SPACING = 32, 2
STATE_NOISE = 0.02  # or the policy would copy where its palm is, and not look


def load_frames(dataset: LeRobotDataset, chunk_size: int) -> dict[str, np.ndarray]:
    """Every second frame, each with the actions from there on."""
    (camera,), table = dataset.meta.camera_keys, dataset.hf_dataset.with_format("numpy")[:]
    kept = np.flatnonzero(table["frame_index"] % FRAME_SPACING == 0)
    images = np.empty((len(kept), *dataset.meta.features[camera]["shape"]), np.uint8)
    rows = iter(images)
    for episode in range(dataset.num_episodes):
        with av.open(dataset.root / dataset.meta.get_video_file_path(episode, camera)) as video:
            for index, frame in enumerate(video.decode(video=0)):
                if index % FRAME_SPACING == 0:
                    next(rows)[:] = frame.to_ndarray(format="rgb24")
    ends = np.array(dataset.meta.episodes["dataset_to_index"])[table["episode_index"][kept]]
    ahead = np.minimum(kept[:, None] + np.arange(chunk_size), ends[:, None] - 1)
    return {
        camera: images,
        "observation.state": table["observation.state"][kept],
        "action": table["action"][ahead],
        "task": dataset.meta.tasks.index.to_numpy()[table["task_index"][kept]],
    }


def draw_batch(frames: dict[str, np.ndarray], camera: str) -> dict:
    chosen = torch.randint(len(frames["task"]), (BATCH,)).numpy()
    batch = {key: torch.from_numpy(it[chosen]) for key, it in frames.items() if key != "task"}
    batch[camera] = batch[camera].permute(0, 3, 1, 2) / 255
    batch["observation.state"] += STATE_NOISE * torch.randn_like(batch["observation.state"])
    return batch | {"task": frames["task"][chosen].tolist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("dataset", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=6000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    dataset = LeRobotDataset("local/t09", arguments.dataset, video_backend="pyav")
    config = PointingConfig(device="cpu", push_to_hub=False)
    policy = make_policy(config, dataset.meta).train()
    frames, (camera,) = load_frames(dataset, config.chunk_size), dataset.meta.camera_keys

    optimizer = config.get_optimizer_preset().build(policy.get_optim_params())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, optimizer.defaults["lr"], total_steps=arguments.steps, pct_start=0.15
    )
    start, losses = time.monotonic(), []
    for step in range(1, arguments.steps + 1):
        loss, parts = policy(draw_batch(frames, camera))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append([parts["naming"], parts["imitating"]])
        if step % 500 == 0 or step == arguments.steps:
            naming, imitating = np.mean(losses[-500:], axis=0)
            seconds = time.monotonic() - start
            print(
                f"{step}: naming {naming:.2f}, imitating {imitating:.5f}, {seconds:.0f} s",
                flush=True,
            )

    for part in (policy, *make_pre_post_processors(config, dataset_stats=dataset.meta.stats)):
        part.save_pretrained(arguments.checkpoint)


if __name__ == "__main__":
    main()
