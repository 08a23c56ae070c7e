"""An evaluation's conditions or biases, each against the first, which is the standard."""

from dataclasses import dataclass

from t09_sim.recording.entries import Entry
from t09_sim.recording.pairing import Paired, rates_by_key
from t09_sim.recording.runs import COLUMNS, StoredRun, Totals

SWEEP_COLUMNS = ("Condition", *COLUMNS[1:3], "Drop", *COLUMNS[4:])
SeedAndLayout = tuple[int | None, int | None]


@dataclass(frozen=True)
class Condition:
    """One condition's totals, and its episodes paired with the standard's, which is side a."""

    totals: Totals
    paired: Paired[SeedAndLayout] | None  # None for the standard, or with nothing in common

    @property
    def drop(self) -> float | None:
        return self.paired.difference if self.paired else None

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
    rates = [
        rates_by_key(((it.seed, it.layout), it.is_success) for it in entries if it.is_judged)
        for entries in groups.values()
    ]
    pairs = [Paired.of(rates[0], own if own is not rates[0] else {}) for own in rates]
    return [
        Condition(Totals.of(name, entries), paired if paired.rates else None)
        for (name, entries), paired in zip(groups.items(), pairs, strict=True)
    ]
