"""Whether a user's task gives the same episodes in every process.

Python orders a set of texts anew in each process, so no check within one process can tell.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask

_HASH_SEEDS = ("1", "2", "3", "4")  # two orders of a small set can be equal by chance
_MOST_EPISODES, _FURTHER_SEEDS = 24, range(4)
_RESULTS = {"scene": "scene", "instruction": "instruction", "judge": "list of milestones"}


def require_repeatable(task: LoadedTask, episodes: Iterable[tuple[int, int]] = ()) -> None:
    """Tries the first of these seeds and layouts, and a few more. Raises InputError."""
    if not task.files:
        return
    further = product(_FURTHER_SEEDS, range(len(task.layouts)))
    tried = list(islice(dict.fromkeys([*episodes, *further]), _MOST_EPISODES))
    order = {"spec": task.spec, "path": sys.path, "episodes": tried}
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(partial(_ask_new_process, json.dumps(order)), _HASH_SEEDS))
    answers.append(_describe_episodes(LoadedTask(Config.from_dict(), (), task.spec), tried))
    for (seed, layout), *versions in zip(tried, *filter(None, answers), strict=True):
        for method, result in _RESULTS.items():
            if len({version[method] for version in versions if version}) > 1:
                raise InputError(
                    f"{task.place(method)}: at seed {seed}, layout {layout}, each process gets "
                    f"another {result}. Draw only from random.Random(seed), and sort a set "
                    "before you draw from it"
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
        chain = [(it.name, float(it.points)) for it in task.judge_of(drawn).milestones]
        return {"scene": digest, "instruction": drawn.instruction, "judge": json.dumps(chain)}
    return {}


def _answer() -> None:
    order = json.load(sys.stdin)
    sys.path[:] = order["path"]
    task = LoadedTask(Config.from_dict(), (), order["spec"])
    print(f"\n{json.dumps(_describe_episodes(task, order['episodes']))}")


if __name__ == "__main__":
    _answer()
