"""LeRobot's two layouts of a dataset. In both, each episode has files of its own."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from t09_sim.common.files import write_json
from t09_sim.learning.parts import Part
from t09_sim.learning.statistics import Statistics, Totals, describe_rows
from t09_sim.robot.policy_inputs import GROUPS, IMAGE_PREFIX, STATE_KEY

_CHUNK = 1000  # files in a folder
_INDICES = ("frame_index", "episode_index", "index", "task_index")
_BOOKKEEPING = {
    key: {"dtype": "int64" if key in _INDICES else "float32", "shape": [1], "names": None}
    for key in ("timestamp", *_INDICES)
}


class _Dataset:
    """Takes one episode after another. `features` are in LeRobot's terms."""

    version: str
    data_path: str
    video_path: str

    def __init__(self, folder: Path, rate: int, features: dict[str, Any]) -> None:
        self._folder, self._rate = folder, rate
        self._features: dict[str, Any] = features | _BOOKKEEPING
        self._videos = [key for key in features if key.startswith(IMAGE_PREFIX)]
        self._episodes = self._frames = 0
        self._tasks: dict[str, int] = {}
        self._totals: dict[str, Totals] = defaultdict(Totals)
        (folder / "meta").mkdir(parents=True)

    def add(self, part: Part) -> None:
        (instruction, statistics), rows = part.read_facts(), part.read_rows()
        frames = np.arange(len(rows["action"]))
        numbers: dict[str, NDArray[Any]] = {
            "timestamp": (frames / self._rate).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, self._episodes),
            "index": self._frames + frames,
            "task_index": np.full_like(
                frames, self._tasks.setdefault(instruction, len(self._tasks))
            ),
        }
        statistics |= {key: describe_rows(values) for key, values in numbers.items()}
        for key, found in statistics.items():
            self._totals[key].add(found, rows.get(key))
        columns = {
            key: pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
            for key, values in rows.items()
        }
        parquet.write_table(pa.table(columns | numbers), self._make_path(self.data_path))
        for key in self._videos:
            _link(part.video(key), self._make_path(self.video_path, key))
        self._list_episode(instruction, len(frames), statistics)
        self._episodes, self._frames = self._episodes + 1, self._frames + len(frames)

    def finish(self) -> None:
        info = {
            "codebase_version": self.version,
            "robot_type": "unitree_g1",
            "total_episodes": self._episodes,
            "total_frames": self._frames,
            "total_tasks": len(self._tasks),
            "chunks_size": _CHUNK,
            "fps": self._rate,
            "splits": {"train": f"0:{self._episodes}"},
            "data_path": self.data_path,
            "video_path": self.video_path,
            "features": self._features,
        }
        write_json(self._folder / "meta/info.json", info | self._finish_own())
        totals = {key: it.describe() for key, it in self._totals.items()}
        write_json(self._folder / "meta/stats.json", totals)

    def _make_path(self, pattern: str, video_key: str = "") -> Path:
        chunk, file = divmod(self._episodes, _CHUNK)
        places = {"chunk_index": chunk, "file_index": file, "video_key": video_key}
        places |= {"episode_chunk": chunk, "episode_index": self._episodes}
        path = self._folder / pattern.format(**places)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _list_episode(self, instruction: str, length: int, found: dict[str, Statistics]) -> None:
        raise NotImplementedError

    def _finish_own(self) -> dict[str, Any]:
        """Returns what this format adds to info.json."""
        raise NotImplementedError


class _Version3(_Dataset):
    version = "v3.0"
    data_path = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
    video_path = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
    _LISTED_TOGETHER = 100

    def __init__(self, folder: Path, rate: int, features: dict[str, Any]) -> None:
        super().__init__(folder, rate, features)
        self._unlisted: list[dict[str, Any]] = []

    def _list_episode(self, instruction: str, length: int, found: dict[str, Statistics]) -> None:
        row: dict[str, Any] = {"episode_index": self._episodes, "tasks": [instruction]}
        row |= {"length": length, "dataset_from_index": self._frames}
        row["dataset_to_index"] = self._frames + length
        for kind in ("data", *(f"videos/{key}" for key in self._videos)):
            row[f"{kind}/chunk_index"], row[f"{kind}/file_index"] = divmod(self._episodes, _CHUNK)
        for key in self._videos:
            row[f"videos/{key}/from_timestamp"] = 0.0
            row[f"videos/{key}/to_timestamp"] = length / self._rate
        row |= {f"stats/{key}/{name}": it for key in found for name, it in found[key].items()}
        place = divmod(self._episodes // self._LISTED_TOGETHER, _CHUNK)
        row["meta/episodes/chunk_index"], row["meta/episodes/file_index"] = place
        if len(self._unlisted) == self._LISTED_TOGETHER:
            self._write_list()
        self._unlisted.append(row)

    def _write_list(self) -> None:
        chunk, file = (self._unlisted[0][f"meta/episodes/{it}_index"] for it in ("chunk", "file"))
        path = self._folder / f"meta/episodes/chunk-{chunk:03d}/file-{file:03d}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(pa.Table.from_pylist(self._unlisted), path)
        self._unlisted = []

    def _finish_own(self) -> dict[str, Any]:
        self._write_list()
        # LeRobot reads it with pandas, and expects the instructions as the index.
        columns = [
            {"name": name, "field_name": name, "pandas_type": kind, "numpy_type": stored}
            | {"metadata": None}
            for name, kind, stored in (
                ("task_index", "int64", "int64"),
                ("task", "unicode", "object"),
            )
        ]
        pandas = {"index_columns": ["task"], "column_indexes": [], "columns": columns}
        tasks = {"task_index": list(self._tasks.values()), "task": list(self._tasks)}
        table = pa.table(tasks, metadata={"pandas": json.dumps(pandas)})
        parquet.write_table(table, self._folder / "meta/tasks.parquet")
        return {"data_files_size_in_mb": 100, "video_files_size_in_mb": 200}


class _Version2(_Dataset):
    version = "v2.1"
    data_path = "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet"
    video_path = "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4"

    def _list_episode(self, instruction: str, length: int, found: dict[str, Statistics]) -> None:
        index = {"episode_index": self._episodes}
        self._add_line("episodes", index | {"tasks": [instruction], "length": length})
        self._add_line("episodes_stats", index | {"stats": found})

    def _finish_own(self) -> dict[str, Any]:
        for instruction, index in self._tasks.items():
            self._add_line("tasks", {"task_index": index, "task": instruction})
        modality = {
            "state": self._list_groups(STATE_KEY),
            "action": self._list_groups("action"),
            "video": {
                key.removeprefix(IMAGE_PREFIX): {"original_key": key} for key in self._videos
            },
            "annotation": {"human.task_description": {"original_key": "task_index"}},
        }
        write_json(self._folder / "meta/modality.json", modality)  # for GR00T
        chunks, videos = -(-self._episodes // _CHUNK), self._episodes * len(self._videos)
        return {"total_chunks": chunks, "total_videos": videos}

    def _list_groups(self, key: str) -> dict[str, dict[str, int]]:
        (width,) = self._features[key]["shape"]
        fitting = {name: it for name, it in GROUPS.items() if it.stop <= width}
        return {name: {"start": it.start, "end": it.stop} for name, it in fitting.items()}

    def _add_line(self, name: str, row: dict[str, Any]) -> None:
        with (self._folder / f"meta/{name}.jsonl").open("a") as lines:
            lines.write(json.dumps(row) + "\n")


def write_dataset(
    folder: Path, version: str, rate: int, features: dict[str, Any], parts: Sequence[Part]
) -> None:
    dataset = (_Version2 if version == "v2.1" else _Version3)(folder, rate, features)
    for part in parts:
        dataset.add(part)
    dataset.finish()


def _link(source: Path, target: Path) -> None:
    """The part stays whole until the dataset is."""
    try:
        target.hardlink_to(source)
    except OSError:  # a file system without hard links
        shutil.copyfile(source, target)
