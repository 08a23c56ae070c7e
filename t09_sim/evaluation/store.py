"""An evaluation's folder: its protocol, its lock, and the attempts in it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError, shorten
from t09_sim.common.files import read_json, sha256_of, write_json
from t09_sim.evaluation.plan import PlannedEpisode
from t09_sim.evidence.folder import FORMAT, prepare_output
from t09_sim.evidence.manifest import current_commit, software_versions
from t09_sim.nodes.agent_command import agent_label
from t09_sim.nodes.options import SimOptions
from t09_sim.robot.policies.catalog import policy_file

# What can change a result. How many workers run, and what is recorded, cannot.
_DECISIVE = (
    "agent",
    "interface",
    "backend",
    "device",
    "policy",
    "noise",
    "episode_timeout",
    "idle_timeout",
)
_LOCK_WAIT = 20.0  # s for the episodes of a killed evaluation to end


def make_protocol(sample: SimOptions, plan: list[PlannedEpisode]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "label": agent_label(sample),
        **{name: getattr(sample, name) for name in _DECISIVE},
        "policy_sha256": sha256_of(policy_file(sample.policy, sample.policy_path)),
        "versions": {name: software_versions()[name] for name in ("t09_sim", "mujoco", "numpy")},
        "episodes": [asdict(episode) for episode in plan],
        "config": sample.load_config().to_dict(),
    }


@contextmanager
def open_evaluation(out: Path, protocol: dict[str, Any], *, resume: bool) -> Iterator[int]:
    """Yields the descriptor that holds the folder's lock."""
    file = out / "evaluation.json"
    if not file.exists():
        prepare_output(out)
    elif not resume:
        raise InputError(
            f"{out} already holds an evaluation; add --resume, or choose another folder"
        )
    lock = os.open(out, os.O_RDONLY | os.O_DIRECTORY)
    try:
        _acquire(lock, out)
        if not file.exists():
            write_json(file, protocol | {"commit": current_commit()}, overwrite=False)
        elif change := _find_change(read_json(file), protocol, ""):
            raise InputError(f"cannot resume {out}, because the protocol has changed: {change}")
        yield lock
    finally:
        os.close(lock)


def is_judged(folder: Path) -> bool:
    file = folder / "result.json"
    return file.exists() and read_json(file)["outcome"] == "judged"


def set_aside(out: Path, episode: PlannedEpisode) -> None:
    """Move an unfinished or failed attempt out of the way, and keep it."""
    folder, attempts = out / episode.folder, out / "attempts" / episode.folder
    if folder.exists():
        attempts.mkdir(parents=True, exist_ok=True)
        folder.rename(
            next(free for number in count(1) if not (free := attempts / str(number)).exists())
        )


def _acquire(lock: int, out: Path) -> None:
    deadline = time.monotonic() + _LOCK_WAIT
    while True:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise InputError(f"another evaluation is running in {out}") from None
            time.sleep(0.2)


def _find_change(stored: Any, wanted: Any, where: str) -> str | None:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        changes = (_find_change(stored.get(key), wanted[key], f"{where}.{key}") for key in wanted)
        return next(filter(None, changes), None)
    if stored == wanted:
        return None
    if where == ".episodes":
        return "seeds, layouts, biases or repeats differ"
    return f"{where[1:]} was {shorten(stored)}, and is now {shorten(wanted)}"
