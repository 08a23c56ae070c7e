"""The rows of a table of results."""

from collections import Counter
from dataclasses import dataclass

from t09_sim.analysis.rates import WinsBySeed
from t09_sim.recording.benchmark_result import mean_over_tasks
from t09_sim.recording.entries import Entry
from t09_sim.recording.runs import StoredRun
from t09_sim.tasks.judging import Outcome

COLUMNS = (
    "Episodes",
    "Successes",
    "Rate (95 %)",
    "Strict",
    "Score",
    "Errors",
    "Unfinished",
    "Failures",
)


@dataclass(frozen=True)
class Totals:
    """One row of a table of results. Errors and unfinished episodes are in no rate or mean."""

    title: str
    judged: int
    successes: int
    strict: int
    mean_score: float | None
    errors: int
    unfinished: int
    failures: dict[str, int]
    interval: tuple[float, float]  # of the rate, at 95 %

    @classmethod
    def of(cls, title: str, entries: list[Entry]) -> "Totals":
        results = [entry.result for entry in entries if entry.result]
        judged = [result for result in results if result["outcome"] == Outcome.JUDGED]
        wins = WinsBySeed.of((it.seed, it.is_success) for it in entries if it.is_judged)
        failures = Counter(result["failure"] for result in judged if result["failure"])
        return cls(
            title=title,
            judged=len(judged),
            successes=sum(result["success"] for result in judged),
            strict=sum(result["strict"] for result in judged),
            mean_score=mean_over_tasks(judged, "score"),
            errors=len(results) - len(judged),
            unfinished=len(entries) - len(results),
            failures=dict(failures.most_common()),
            interval=wins.interval,
        )

    def cells(self) -> list[str]:
        """In the order of `COLUMNS`."""
        low, high = self.interval
        rate = f"{self.successes / self.judged:.0%} ({low:.0%}-{high:.0%})" if self.judged else "-"
        return [
            self.title,
            f"{self.successes}/{self.judged}",
            rate,
            str(self.strict),
            "-" if self.mean_score is None else f"{self.mean_score:.1f}",
            str(self.errors),
            str(self.unfinished),
            ", ".join(f"{name} {count}" for name, count in self.failures.items()) or "-",
        ]


def totals_by_task(run: StoredRun) -> list[Totals]:
    """Nothing unless it is a suite."""
    return [Totals.of(name, [it for it in run.entries if it.task == name]) for name in run.tasks]


def list_totals(run: StoredRun) -> dict[float, list[Totals]]:
    """For each bias: one row for each layout, or for each task of a suite, and one for all."""
    if run.tasks:
        return {0.0: [*totals_by_task(run), Totals.of("all", run.entries)]}
    tables = {}
    for bias in dict.fromkeys(entry.bias for entry in run.entries):
        entries = [entry for entry in run.entries if entry.bias == bias]
        layouts = sorted({entry.layout for entry in entries if entry.layout is not None})
        rows = [
            Totals.of(f"layout {layout}", [each for each in entries if each.layout == layout])
            for layout in layouts
        ]
        tables[bias] = [*rows, Totals.of("all", entries)]
    return tables
