"""An evaluation's conditions or biases, each against the first, which is the standard."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from t09_sim.analysis.pairing import Difference, Paired, rates_by_key, weigh_together
from t09_sim.analysis.totals import COLUMNS, Totals
from t09_sim.recording.entries import Entry
from t09_sim.recording.runs import StoredRun

SWEEP_COLUMNS = ("Condition", *COLUMNS[1:3], "Drop", *COLUMNS[4:])


class Start(NamedTuple):
    """What an episode has in common with its twins in the other conditions."""

    seed: int | None
    layout: int | None


@dataclass(frozen=True)
class Condition:
    """One condition's totals, and how it differs from the standard, which is side a."""

    totals: Totals
    difference: Difference[Start] | None  # None for the standard, or with nothing in common

    @property
    def drop(self) -> float | None:
        return self.difference.paired.difference if self.difference else None

    def cells(self) -> list[str]:
        """In the order of `SWEEP_COLUMNS`."""
        cells = self.totals.cells()
        cells[3] = "-" if self.drop is None else f"{round(100 * self.drop)} points"
        return cells


def compare_conditions(run: StoredRun) -> list[Condition]:
    """Nothing unless it is a sweep."""
    names = dict.fromkeys(entry.condition for entry in run.entries if entry.condition)
    order = sorted(names, key=lambda name: name != "none")
    return _compare({name: [it for it in run.entries if it.condition == name] for name in order})


def compare_biases(run: StoredRun) -> list[Condition]:
    biases = dict.fromkeys(entry.bias for entry in run.entries)
    groups = {
        f"bias {bias * 1000:g} mm": [it for it in run.entries if it.bias == bias] for bias in biases
    }
    return _compare(groups) if len(groups) > 1 else []


def _compare(groups: dict[str, list[Entry]]) -> list[Condition]:
    if not groups:
        return []
    first, *others = groups
    standard = _rates(groups[first])
    pairs = {name: Paired.of(standard, _rates(groups[name])) for name in others}
    pairs = {name: paired for name, paired in pairs.items() if paired.rates}
    differences = dict(zip(pairs, weigh_together(list(pairs.values())), strict=True))
    return [
        Condition(Totals.of(name, entries), differences.get(name))
        for name, entries in groups.items()
    ]


def _rates(entries: list[Entry]) -> dict[Start, Fraction]:
    judged = (entry for entry in entries if entry.is_judged)
    return rates_by_key((Start(entry.seed, entry.layout), entry.is_success) for entry in judged)
