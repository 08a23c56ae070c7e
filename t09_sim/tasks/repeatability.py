"""Whether a user's task gives the same episodes in every process.

Python orders a set of texts anew in each process, so no check within one process can tell.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from itertools import chain, islice, product
from typing import Any

import numpy as np

from t09_sim.common.errors import InputError
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask

_HASH_SEEDS = ("1", "2", "3", "4")  # two orders of a small set can be equal by chance
_MOST_EPISODES, _FURTHER_SEEDS = 24, range(4)
_METHODS = {"instruction": "instruction", "list of milestones": "judge"}  # that give these
_DEEPEST = 6


def require_repeatable(task: LoadedTask, episodes: Iterable[tuple[int, int]] = ()) -> None:
    """Tries the first of these seeds and layouts, and a few more. Raises InputError."""
    if not task.is_users:
        return
    further = product(_FURTHER_SEEDS, range(len(task.layouts)))
    tried = list(islice(dict.fromkeys([*episodes, *further]), _MOST_EPISODES))
    order = {"spec": task.spec, "path": sys.path, "episodes": tried}
    hash_seeds = _HASH_SEEDS if task.files else ()  # a notebook's task is in this process alone
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(partial(_ask_new_process, json.dumps(order)), hash_seeds))
    unvaried = LoadedTask(Config.from_dict(), (), task.spec)
    answers += [_describe_episodes(unvaried, tried) for _ in range(2)]
    for (seed, layout), *versions in zip(tried, *filter(None, answers), strict=True):
        described = [version for version in versions if version]
        for result in dict.fromkeys(chain(*described)):
            if len({version.get(result) for version in described}) > 1:
                raise InputError(
                    f"{task.place(_METHODS.get(result, 'scene'))}: at seed {seed}, layout "
                    f"{layout}, each process gets another {result}. Draw only from "
                    "random.Random(seed), and sort a set before you draw from it"
                )


def _ask_new_process(order: str, hash_seed: str) -> list[Any]:
    """Nothing if it cannot import the task, such as one in the running script."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=order,
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
        errors="replace",
    )
    return [] if done.returncode else json.loads(done.stdout.splitlines()[-1])


def _describe_episodes(task: LoadedTask, episodes: Iterable[tuple[int, int]]) -> list[Any]:
    return [_describe(task, seed, layout) for seed, layout in episodes]


def _describe(task: LoadedTask, seed: int, layout: int) -> dict[str, str]:
    with suppress(InputError):  # that is refused if the episode is ever asked for
        drawn = task.draw(seed, layout)
        digest = scene_sha256(drawn.scene)
        kept = getattr(drawn.task, "__dict__", {})
        notes = {f"self.{name}": _spell_out(value) for name, value in kept.items()}
        points = [(it.name, float(it.points)) for it in task.judge_of(drawn).milestones]
        return {
            "scene": digest,
            "instruction": drawn.instruction,
            "list of milestones": json.dumps(points),
            **notes,
        }
    return {}


def _spell_out(value: Any, depth: int = 0) -> str:
    """Equal for equal plain values, in any process. Of any other, only the type counts."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        value = value.items()
    elif is_dataclass(value):
        value = [getattr(value, field.name, None) for field in fields(value)]
    if isinstance(value, str | int | float | Enum | None):
        return repr(value)
    if depth < _DEEPEST and isinstance(value, list | tuple | Set):
        parts = [_spell_out(part, depth + 1) for part in value]
        return f"[{', '.join(sorted(parts) if isinstance(value, Set) else parts)}]"
    return type(value).__name__


def _answer() -> None:
    order = json.load(sys.stdin)
    sys.path[:] = order["path"]
    task = LoadedTask(Config.from_dict(), (), order["spec"])
    print(f"\n{json.dumps(_describe_episodes(task, order['episodes']))}")


if __name__ == "__main__":
    _answer()
