"""Writes LeRobot datasets. It runs in lerobot's environment, and takes its orders on stdin.

An order is a length of 8 bytes and a message. Each that is done is answered with a line.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from t09_sim.common.array_messages import unpack
from t09_sim.common.console import reserve_stdout
from t09_sim.common.errors import exit_at_once, report_errors

_NAME = "local/t09"


def _read_messages() -> Iterator[dict[str, Any]]:
    while length := int.from_bytes(sys.stdin.buffer.read(8)):
        yield unpack(sys.stdin.buffer.read(length))


def _write_episode(order: dict[str, Any], messages: Iterator[dict[str, Any]]) -> None:
    from lerobot.configs.video import RGBEncoderConfig
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    features = {key: it | {"shape": tuple(it["shape"])} for key, it in order["features"].items()}
    dataset = LeRobotDataset.create(
        _NAME,
        order["fps"],
        features,
        root=order["folder"],
        robot_type="unitree_g1",
        rgb_encoder=RGBEncoderConfig(vcodec="h264", crf=23, preset="veryfast"),
    )
    for _ in range(order["frames"]):
        dataset.add_frame(next(messages))
    dataset.save_episode(parallel_encoding=False)
    dataset.finalize()


def _merge(order: dict[str, Any]) -> None:
    from lerobot.datasets.aggregate import aggregate_datasets

    parts = [Path(part) for part in order["parts"]]
    # Joining videos would copy each again and again, and a file's rows are joined in memory.
    aggregate_datasets(
        [_NAME] * len(parts),
        _NAME,
        parts,
        Path(order["folder"]),
        concatenate_videos=False,
        concatenate_data=False,
    )


def main() -> None:
    reserve_stdout()
    logging.disable(logging.INFO)
    messages = _read_messages()
    for order in messages:
        if "parts" in order:
            _merge(order)
        else:
            _write_episode(order, messages)
        print("done", flush=True)


if __name__ == "__main__":
    exit_at_once(report_errors(main))
