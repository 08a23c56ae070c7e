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

import t09_sim
from t09_sim.common.errors import InputError, shorten
from t09_sim.common.files import sha256_of, write_json
from t09_sim.control.policies.catalog import policy_file
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.plan import PlannedEpisode
from t09_sim.launching.agent_command import agent_label
from t09_sim.recording.audit import check_episode, check_totals
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import FORMAT, prepare_output
from t09_sim.recording.manifest import current_commit, software_versions
from t09_sim.recording.stored_json import read_evaluation
from t09_sim.tasks.config import Config

# What can change a result. How many workers run, and what is recorded, cannot.
_DECISIVE = (
    "agent",
    "interface",
    "backend",
    "device",
    "renderer",
    "policy",
    "variation",
    "noise",
    "end_on_success",
    "image_size",
    "chunk_steps",
    "episode_timeout",
    "idle_timeout",
)
_LOCK_WAIT = 20.0  # s for the episodes of a killed evaluation to end


def make_protocol(sample: SimOptions, task: str, plan: list[PlannedEpisode]) -> dict[str, Any]:
    file = Path(sample.task.rpartition(":")[0])
    return {
        "format": FORMAT,
        "label": agent_label(sample),
        **{name: getattr(sample, name) for name in _DECISIVE},
        "task": task,
        "task_sha256": sha256_of(file) if file.is_absolute() else None,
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
        if taken := [each for each in protocol["episodes"] if (out / each["folder"]).exists()]:
            raise InputError(
                f"{out} holds {taken[0]['folder']}, but no evaluation.json that says how it was "
                "run; choose another folder"
            )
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
        elif change := _find_change(_read_protocol(out), protocol, ""):
            raise InputError(f"cannot resume {out}, because the protocol has changed: {change}")
        yield lock
    finally:
        os.close(lock)


def why_run_again(entry: Entry) -> str | None:
    """None for an episode that is sealed and whole, and has the verdict that it would get now."""
    if entry.damage:
        return f"damaged: {entry.damage[0]}"
    if not entry.result or not entry.is_judged:
        return "it has no score"
    if entry.is_overturned:
        return "it is a success only by an earlier judge rule, and rules are not mixed"
    problems = check_episode(entry.folder, entry.changed, [])["problems"]
    problems += check_totals(entry.folder, [entry.result])
    return f"it fails its audit: {problems[0]}" if problems else None


def set_aside(out: Path, episode: PlannedEpisode) -> None:
    """Move an unfinished or failed attempt out of the way, and keep it."""
    folder, attempts = out / episode.folder, out / "attempts" / episode.folder
    if folder.exists():
        attempts.mkdir(parents=True, exist_ok=True)
        folder.rename(
            next(free for number in count(1) if not (free := attempts / str(number)).exists())
        )


def _read_protocol(out: Path) -> dict[str, Any]:
    try:
        protocol = read_evaluation(out)
        protocol["versions"]["t09_sim"] = t09_sim.__version__  # a later release can go on with it
        # Keys that are newer than the evaluation get their standard values.
        return protocol | {"config": Config.from_dict(protocol["config"]).to_dict()}
    except InputError as error:
        raise InputError(
            f"cannot resume, because the protocol is lost: {error}. `t09 report {out}` still "
            "shows the episodes; evaluate into another folder"
        ) from error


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
        return "seeds, layouts, biases, repeats or the sweep differ"
    return f"{where[1:]} was {shorten(stored)}, and is now {shorten(wanted)}"
