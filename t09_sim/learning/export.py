"""Stored episodes as one LeRobot dataset.

Each episode first becomes a part, in a folder beside the output. So an export that is killed loses
only the episodes that it was at, and its memory does not grow with their number.
"""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from t09_sim.common.console import say, track
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import write_json
from t09_sim.common.pools import drawing_on, usual_workers, worker_pool
from t09_sim.common.words import split_names
from t09_sim.learning.demonstrations import has_setpoints
from t09_sim.learning.formats import write_dataset
from t09_sim.learning.options import ExportOptions
from t09_sim.learning.parts import Look, Part, require_unchanged, write_part
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.robot.description import load_description
from t09_sim.robot.policy_inputs import IMAGE_PREFIX, STATE_KEY, STATES
from t09_sim.robot.setpoints import SETPOINT_NAMES
from t09_sim.tasks.config import Config

_SOURCE_KEYS = ("seed", "layout", "task", "variation", "agent", "backend", "policy", "success")


@dataclass
class Export:
    """What went into a dataset, in its order, and why the other episodes did not."""

    sources: list[dict[str, Any]] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    failures: int = 0  # that were left out because only successes were asked for


def export_dataset(folders: Sequence[Path], out: Path, options: ExportOptions) -> Export:
    out = require_new_folder(out)
    _require_even(options.image_size, options.image_size)
    export, work = Export(), out.with_name(f"{out.name}.partial")
    found = {it.folder.resolve(): it for folder in folders for it in StoredRun(folder).entries}
    entries = [entry for entry in found.values() if _is_wanted(entry, export, options.all)]
    plan = _Plan(options, work, export)
    for entry in entries:
        plan.add(entry)
    if not plan.entries:
        raise _nothing_to_export(export)
    with _holding(work, out):
        _write_parts(plan, export, options.workers)
        parts = [part for part in plan.entries if part.folder.exists()]
        if not parts:
            raise _nothing_to_export(export)
        export.sources = [_describe_source(plan.entries[part]) for part in parts]
        whole = work / "whole"
        shutil.rmtree(whole, ignore_errors=True)
        write_dataset(whole, options.format, plan.rate, plan.features, parts)
        write_json(whole / "meta/t09_episodes.json", export.sources)
        whole.rename(out)
        for part in parts:
            shutil.rmtree(part.folder, ignore_errors=True)
    return export


def require_new_folder(out: Path) -> Path:
    out = out.resolve()
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists already; choose another folder")
    if out.is_mount():
        raise InputError(f"{out} is a mount point; name a new folder inside it")
    return out


def describe_features(config: Config, options: ExportOptions) -> dict[str, Any]:
    """In LeRobot's terms. Raises InputError if the options do not fit these cameras."""
    cameras = config.robot.cameras
    height, width, _ = cameras.shape_at(options.image_size)
    _require_even(width, height)
    chosen = cameras.choose(split_names(options.cameras) or None)
    info: dict[str, Any] = {"height": height, "width": width, "channels": 3}
    info |= {
        "fps": config.task.timing.action_rate,
        "codec": "h264",
        "pix_fmt": "yuv420p",
        "is_depth_map": False,
    }
    video = {
        "dtype": "video",
        "shape": [height, width, 3],
        "names": ["height", "width", "channels"],
        "info": {f"video.{key}": value for key, value in info.items()} | {"has_audio": False},
    }
    return {IMAGE_PREFIX + name: video for name in chosen} | {
        key: {"dtype": "float32", "shape": [len(names)], "names": list(names)}
        for key, names in ((STATE_KEY, STATES[options.state]), ("action", SETPOINT_NAMES))
    }


def _require_even(width: int, height: int) -> None:
    if height % 2 or width % 2:
        raise InputError(
            f"the video encoder takes only even sizes, such as {width + width % 2} x "
            f"{height + height % 2}, and not {width} x {height}; choose another --image-size"
        )


class _Plan:
    """The episodes that fit together, each with its part. The first decides what fits."""

    def __init__(self, options: ExportOptions, work: Path, export: Export) -> None:
        self._options, self._work, self._export = options, work, export
        self.entries: dict[Part, Entry] = {}

    def add(self, entry: Entry) -> None:
        try:
            stored = StoredEpisode(entry.folder)
            require_unchanged(stored)
            rate = stored.config.task.timing.action_rate
            features = describe_features(stored.config, self._options)
            if not self.entries:
                self._begin(rate, features)
            if (rate, features) != (self.rate, self.features):
                raise InputError("its cameras or its action rate differ from the first episode's")
            key = json.dumps([asdict(self.look), stored.setup.episode_id]).encode()
            part = Part(self._work / hashlib.sha256(key).hexdigest()[:16])
            if part in self.entries:
                raise InputError("it is a copy of an earlier one")
            self.entries[part] = entry
        except InputError as error:
            self._export.left_out[str(entry.folder)] = str(error)

    def _begin(self, rate: int, features: dict[str, Any]) -> None:
        self.rate, self.features, options = rate, features, self._options
        names = (key.removeprefix(IMAGE_PREFIX) for key in features if key.startswith(IMAGE_PREFIX))
        self.look = Look(options.image_size, options.state, tuple(names), options.skip_pauses)


@contextmanager
def _holding(work: Path, out: Path) -> Iterator[None]:
    work.mkdir(parents=True, exist_ok=True)
    lock = os.open(work, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another export is writing {out}") from None
        try:
            yield
        finally:
            with suppress(OSError):  # what is still there is for the next try, or is not ours
                work.rmdir()
    finally:
        os.close(lock)


def _write_parts(plan: _Plan, export: Export, workers: int) -> None:
    waiting = {part: entry for part, entry in plan.entries.items() if not part.folder.exists()}
    if len(waiting) < len(plan.entries):
        say(f"{len(plan.entries) - len(waiting)} of {len(plan.entries)} episodes are done already")
    load_description()  # any download happens here, where it shows
    cores = workers or usual_workers()
    workers = max(1, min(cores, len(waiting)))
    simulated = (it.result or {} for it in waiting.values() if not has_setpoints(it.folder))
    if any(result["backend"] != "mujoco" for result in simulated):  # Isaac Lab takes gigabytes
        workers = 1
    with worker_pool(workers, drawing_on(cores // workers - 1)) as pool:  # the encoders take one
        orders = {
            pool.submit(write_part, entry.folder, part.folder, plan.look): entry
            for part, entry in waiting.items()
        }
        for order in track(as_completed(orders), "Drawing episodes", len(orders)):
            try:
                order.result()
            except InputError as error:
                export.left_out[str(orders[order].folder)] = str(error)
            except BrokenProcessPool:
                raise T09Error("a worker was killed. The same command goes on from here.") from None


def _describe_source(entry: Entry) -> dict[str, Any]:
    result, is_new = entry.result or {}, not has_setpoints(entry.folder)
    facts = {key: result.get(key) for key in _SOURCE_KEYS}
    return {"name": entry.name, **facts, "simulated_again": is_new}


def _is_wanted(entry: Entry, export: Export, failures: bool) -> bool:
    if entry.damage or not (entry.result and entry.is_judged):
        export.left_out[str(entry.folder)] = next(iter(entry.damage), "it has no score")
        return False
    is_wanted = failures or (entry.result["success"] and not entry.is_overturned)
    if not is_wanted:
        export.failures += 1
    return is_wanted


def _nothing_to_export(export: Export) -> InputError:
    reasons = [f"{export.failures} failed, which --all takes too"] if export.failures else []
    first_with = {why: name for name, why in reversed(export.left_out.items())}
    reasons += [f"{name}: {why}" for why, name in first_with.items()][:5]
    return InputError(f"no episode can be exported: {'; '.join(reasons)}")
