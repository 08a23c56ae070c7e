"""`_result.json`: a run's totals, in the form of the original benchmark."""

import atexit
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import write_json
from t09_sim.recording.folder import numbered_folder
from t09_sim.recording.ranking import ranking
from t09_sim.recording.stored_json import read_result
from t09_sim.tasks.judging import Outcome
from t09_sim.tasks.variations import name_condition

_KEPT = ("task", "seed", "layout", "variation", "outcome", "success", "score", "ranked", "changed")
_GROWTH = 1.01  # of the number of episodes, from one writing of the totals to the next


def mean_over_tasks(judged: Sequence[dict[str, Any]], key: str) -> float | None:
    """Each task weighs the same, however many episodes it has."""
    values = defaultdict(list)
    for result in judged:
        values[result.get("task")].append(result[key])
    return fmean(map(fmean, values.values())) if values else None


def write_totals(folder: Path, results: Sequence[dict[str, Any]], planned: int) -> None:
    """Errors are left out: they are not zeros."""
    judged = [result for result in results if result["outcome"] == Outcome.JUDGED]
    details = [
        {
            "layout_id": result["layout"],
            "seed": result["seed"],
            "success": result["success"],
            "score": result["score"] / 100,
        }
        for result in judged
    ]
    if len({result.get("task") for result in results}) > 1:
        details = [
            it | {"task": result["task"]} for it, result in zip(details, judged, strict=True)
        ]
    conditions = dict.fromkeys(name_condition(it.get("variation", ())) for it in results)
    changed = [name for result in results for name in result["changed"]]
    is_complete = len(judged) == planned
    totals = {
        "success_rate": mean_over_tasks(judged, "success"),
        "eval_time": len(judged),
        "score": mean_over_tasks(judged, "score"),
        "details": {str(index): each for index, each in enumerate(details)},
        "errors": len(results) - len(judged),
        "planned": planned,
        "complete": is_complete,
        "conditions": list(conditions),
        **ranking(changed),
        "unranked_episodes": sum(not result["ranked"] for result in results),
    }
    totals["ranked"] &= is_complete
    write_json(folder / "_result.json", totals)


class RunningTotals:
    """Of one simulator's episodes, at a cost for each that does not grow with their number.

    The file lists every episode, so past a hundred it is written less and less often, and says
    meanwhile that it is incomplete. `close`, or the program's end, brings it up to date.
    """

    def __init__(self, out: Path) -> None:
        self.out = out
        self._results: list[dict[str, Any]] = []
        self._read_up_to = self._written_at = 0
        self._is_current = True
        self._process = os.getpid()

    def add(self, episode_index: int) -> None:
        """That episode has its result."""
        for index in range(self._read_up_to + 1, episode_index + 1):
            with suppress(InputError):  # an earlier episode's damage must not stop this one
                result = read_result(numbered_folder(self.out, index))
                self._results.append({key: result.get(key) for key in _KEPT})
        self._read_up_to, self._is_current = episode_index, False
        atexit.unregister(self.close)
        count = len(self._results)
        if count >= self._written_at * _GROWTH:
            self._is_current = count + 1 >= count * _GROWTH
            self._written_at = count
            write_totals(self.out, self._results, count if self._is_current else count + 1)
        if not self._is_current:
            atexit.register(self.close)  # a training script often closes nothing

    def close(self) -> None:
        if not self._is_current and os.getpid() == self._process and self.out.is_dir():
            self._is_current = True
            write_totals(self.out, self._results, len(self._results))
