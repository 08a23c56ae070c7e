"""A sweep's conditions, each against the standard task."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from t09_sim.recording.runs import COLUMNS, StoredRun, Totals

SWEEP_COLUMNS = ("Condition", *COLUMNS[1:3], "Drop", *COLUMNS[4:])


@dataclass(frozen=True)
class Condition:
    """One condition's totals, and by how much its rate is below that of the standard task."""

    totals: Totals
    drop: float | None  # on the seeds and layouts that both have a score for

    def cells(self) -> list[str]:
        """In the order of `SWEEP_COLUMNS`."""
        cells = self.totals.cells()
        cells[3] = "-" if self.drop is None else f"{round(100 * self.drop)} points"
        return cells


def compare_conditions(run: StoredRun) -> list[Condition]:
    results = run.conditions()
    standard, conditions = _rates(results.get("none", [])), []
    for name, own in results.items():
        drops = [standard[key] - rate for key, rate in _rates(own).items() if key in standard]
        drop = fmean(drops) if drops and name != "none" else None
        conditions.append(Condition(Totals.of(name, own), drop))
    return conditions


def _rates(results: list[dict[str, Any]]) -> dict[tuple[int, int], float]:
    """By seed and layout, over their repeats."""
    outcomes: dict[tuple[int, int], list[bool]] = {}
    for result in results:
        if result["outcome"] == "judged":
            outcomes.setdefault((result["seed"], result["layout"]), []).append(result["success"])
    return {key: fmean(successes) for key, successes in outcomes.items()}
