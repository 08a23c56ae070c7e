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

from t09_sim.common.errors import InputError
from t09_sim.common.files import sha256_of, write_json
from t09_sim.control.policies.catalog import policy_file
from t09_sim.env.options import RunOptions, SimOptions
from t09_sim.evaluation.plan import PlannedEpisode
from t09_sim.evaluation.resuming import require_same_protocol
from t09_sim.launching.agent_command import agent_code, agent_label, anchored_agent
from t09_sim.recording.folder import FORMAT, prepare_output
from t09_sim.recording.manifest import current_commit, software_versions
from t09_sim.tasks.loading import LoadedTask

# What can change a result. How many workers run, and what is recorded, cannot.
_DECISIVE = (
    "agent",
    "interface",
    "mode",
    "unitree",
    "enable_stamped_cmd_vel",
    "privileged",
    "all_commands",
    "backend",
    "device",
    "renderer",
    "policy",
    "variation",
    "noise",
    "end_on_success",
    "image_size",
    "state",
    "chunk_steps",
    "episode_timeout",
    "idle_timeout",
)
_LOCK_WAIT = 20.0  # s for the episodes of a killed evaluation to end


def make_protocol(
    sample: SimOptions, task: LoadedTask, plan: list[PlannedEpisode]
) -> dict[str, Any]:
    file = Path(sample.task.rpartition(":")[0])
    return {
        "format": FORMAT,
        "label": agent_label(sample),
        **{name: getattr(sample, name) for name in _DECISIVE},
        "task": task.name,
        "suite": {},
        "task_code": task.code,
        "agent_code": agent_code(sample),
        # For the commands in the report, which have to work from any folder.
        "flags": {
            "agent": anchored_agent(sample),
            "task": sample.task,
            "policy_path": sample.policy_path,
        },
        "task_sha256": sha256_of(file) if file.is_absolute() else None,
        "policy_sha256": sha256_of(policy_file(sample.policy, sample.policy_path)),
        "versions": {name: software_versions()[name] for name in ("t09_sim", "mujoco", "numpy")},
        "episodes": [asdict(episode) for episode in plan],
        "config": sample.load_config().to_dict(),
    }


def make_suite_protocol(
    options: RunOptions, samples: dict[str, SimOptions], plan: list[PlannedEpisode]
) -> dict[str, Any]:
    """`samples` are one episode's options for each task."""
    first = next(iter(samples.values()))
    shared = first.model_copy(update={"task": "", "variation": options.variation})
    protocol = make_protocol(shared, shared.load_task(shared.load_config()), plan)
    del protocol["flags"]["task"]
    suite = {
        name: {"variation": sample.variation, "config": sample.load_config().to_dict()}
        for name, sample in samples.items()
    }
    return protocol | {"task": "suite", "suite": suite}


@contextmanager
def open_evaluation(out: Path, protocol: dict[str, Any], *, resume: bool) -> Iterator[int]:
    """Yields the descriptor that holds the folder's lock."""
    file = out / "evaluation.json"
    if not file.exists():
        taken = [each for each in protocol["episodes"] if (out / each["folder"]).exists()]
        if taken:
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
        else:
            require_same_protocol(out, protocol)
        yield lock
    finally:
        os.close(lock)


def set_aside(out: Path, episode: PlannedEpisode) -> None:
    """Move an unfinished or failed attempt out of the way, and keep it."""
    folder, attempts = out / episode.folder, out / "attempts" / episode.folder
    if folder.exists():
        attempts.mkdir(parents=True, exist_ok=True)
        folder.rename(
            next(free for free in (attempts / str(it) for it in count(1)) if not free.exists())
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
