"""Stored episodes as one LeRobot dataset.

Each episode first becomes a dataset of its own in a folder beside the output. So an export that is
killed loses one episode's work, and its memory does not grow with the number of episodes.
"""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from importlib import metadata
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

from t09_sim.common.array_messages import pack
from t09_sim.common.console import say, track
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.faults import FaultLog, describe_exit
from t09_sim.common.files import sha256_of, write_json
from t09_sim.env.demonstrations import (
    describe_features,
    draw_frames,
    has_setpoints,
    read_demonstration,
)
from t09_sim.provision.environments import prepare_environment
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun

_SOURCE_KEYS = ("seed", "layout", "task", "variation", "agent", "backend", "policy", "success")


@dataclass
class Export:
    """What went into a dataset, in its order, and why the other episodes did not."""

    sources: list[dict[str, Any]] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    failures: int = 0  # that were left out because only successes were asked for


def _has_lerobot() -> bool:
    """Of the version that this is written for, with its extra for datasets."""
    versions = (each.version for each in metadata.distributions(name="lerobot"))
    return any(it.startswith("0.6.") for it in versions) and all(map(find_spec, ("datasets", "av")))


class _Writer:
    """lerobot's process."""

    def __init__(self) -> None:
        python = sys.executable if _has_lerobot() else prepare_environment("lerobot")
        # A sourced ROS would put its own NumPy before lerobot's.
        environment = {name: it for name, it in os.environ.items() if name != "PYTHONPATH"}
        self._faults, self._noise = FaultLog(), TemporaryFile()  # noqa: SIM115 (see `close`)
        self._process = subprocess.Popen(
            [python, "-P", "-m", "t09_sim.recording.dataset_writer"],
            env=environment | self._faults.environment | {"HF_HUB_OFFLINE": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("T09_DEBUG") else self._noise,
        )
        self._orders = cast(IO[bytes], self._process.stdin)

    def write(self, folder: Path, order: dict[str, Any], frames: Iterable[object] = ()) -> None:
        """`folder` appears whole or not at all."""
        staging = folder.with_suffix(".writing")
        shutil.rmtree(staging, ignore_errors=True)
        with suppress(BrokenPipeError):
            for data in map(pack, chain([order | {"folder": str(staging)}], frames)):
                self._orders.write(len(data).to_bytes(8) + data)
            self._orders.flush()
        if not cast(IO[bytes], self._process.stdout).readline():
            status, fault = self._process.wait(), self._faults.first()
            cause = fault.message if fault else describe_exit("process", status)
            raise T09Error(f"lerobot failed: {cause}. The same command goes on from here.")
        staging.rename(folder)

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()
        self._noise.close()


def export_dataset(
    folders: Sequence[Path], out: Path, image_size: int, *, failures: bool
) -> Export:
    out = out.resolve()
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists already; choose another folder")
    if out.is_mount():
        raise InputError(f"{out} is a mount point; name a new folder inside it")
    export = Export()
    found = {it.folder.resolve(): it for folder in folders for it in StoredRun(folder).entries}
    entries = [entry for entry in found.values() if _is_wanted(entry, export, failures)]
    if not entries:
        raise _nothing_to_export(export)
    work = out.with_name(f"{out.name}.partial")
    work.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        lock = os.open(work, os.O_RDONLY)
        stack.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another export is writing {out}") from None
        writer = stack.enter_context(closing(_Writer()))
        parts = _write_parts(writer, entries, work, image_size, export)
        if not parts:
            with suppress(OSError):
                work.rmdir()
            raise _nothing_to_export(export)
        say(f"Joining {len(parts)} episodes")
        whole = work / "whole"
        shutil.rmtree(whole, ignore_errors=True)
        writer.write(whole, {"parts": list(map(str, parts))})
        write_json(whole / "meta/t09_episodes.json", export.sources)
        whole.rename(out)
        for part in parts:
            shutil.rmtree(part, ignore_errors=True)
        with suppress(OSError):  # what else is there is not this export's
            work.rmdir()
    return export


def _is_wanted(entry: Entry, export: Export, failures: bool) -> bool:
    if entry.damage or not (entry.result and entry.is_judged):
        export.left_out[str(entry.folder)] = next(iter(entry.damage), "it has no score")
        return False
    is_wanted = failures or (entry.result["success"] and not entry.is_overturned)
    if not is_wanted:
        export.failures += 1
    return is_wanted


def _write_parts(
    writer: _Writer, entries: list[Entry], work: Path, image_size: int, export: Export
) -> list[Path]:
    parts, first = list[Path](), None
    for number, entry in enumerate(entries, 1):
        title = f"{number}/{len(entries)} {entry.folder.absolute().name}"
        try:
            stored = StoredEpisode(entry.folder)
            rate, features = (
                stored.config.task.timing.action_rate,
                describe_features(stored, image_size),
            )
            order: dict[str, Any] = {"fps": rate, "features": features}
            if order != (first or order):
                raise InputError("its cameras or its action rate differ from the first episode's")
            _require_unchanged(stored)
            key = json.dumps([order, stored.setup.episode_id]).encode()
            part = work / hashlib.sha256(key).hexdigest()[:16]
            if part in parts:
                raise InputError("it is a copy of an earlier one")
            if part.exists():
                say(f"{title} is done already")
            else:
                demonstration = read_demonstration(stored)
                frames = draw_frames(stored, demonstration, image_size)
                count = len(demonstration.actions)
                writer.write(part, order | {"frames": count}, track(frames, title, count))
        except InputError as error:
            export.left_out[str(entry.folder)] = str(error)
            continue
        first, result = order, entry.result or {}
        parts.append(part)
        source = {"name": entry.name} | {key: result.get(key) for key in _SOURCE_KEYS}
        export.sources.append(source | {"simulated_again": not has_setpoints(stored)})
    return parts


def _require_unchanged(stored: StoredEpisode) -> None:
    sealed = stored.manifest["files"]
    for name in sealed.keys() & {"protocol.json", "states.jsonl", "setpoints.jsonl"}:
        file = stored.path / name
        if not file.exists() or sha256_of(file) != sealed[name]:
            raise InputError(f"{name} is not as the simulator wrote it")


def _nothing_to_export(export: Export) -> InputError:
    reasons = [f"{export.failures} failed, which --all takes too"] if export.failures else []
    reasons += [f"{name}: {why}" for name, why in export.left_out.items()][:5]
    return InputError(f"no episode can be exported: {'; '.join(reasons)}")
