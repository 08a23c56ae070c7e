"""A stored run of one episode or of many, and its totals."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, write_json
from t09_sim.evidence.results import benchmark_result

_Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Entry:
    name: str
    folder: Path
    bias: float
    result: dict[str, Any] | None  # None if it has not run to its end


@dataclass(frozen=True)
class Totals:
    """Errors are counted, and are in no rate and no mean."""

    title: str
    judged: int
    successes: int
    strict: int
    mean_score: float | None
    errors: int
    failures: dict[str, int]

    @classmethod
    def of(cls, title: str, results: list[dict[str, Any]]) -> "Totals":
        judged = [result for result in results if result["outcome"] == "judged"]
        return cls(
            title=title,
            judged=len(judged),
            successes=sum(result["success"] for result in judged),
            strict=sum(result["strict"] for result in judged),
            mean_score=fmean(result["score"] for result in judged) if judged else None,
            errors=len(results) - len(judged),
            failures=dict(
                Counter(each["failure"] for each in judged if each["failure"]).most_common()
            ),
        )

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval of the success rate."""
        count, hits, square = self.judged, self.successes, _Z_95**2
        spread = _Z_95 * sqrt(hits * (count - hits) / max(count, 1) + square / 4)
        center = hits + square / 2
        return max(center - spread, 0) / (count + square), min(
            (center + spread) / (count + square), 1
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
            ", ".join(f"{name} {count}" for name, count in self.failures.items()) or "-",
        ]


COLUMNS = ("Episodes", "Successes", "Rate (95 %)", "Strict", "Score", "Errors", "Failures")


class StoredRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.protocol: dict[str, Any] | None = None
        if (path / "evaluation.json").is_file():
            self.protocol = protocol = read_json(path / "evaluation.json")
            places = [(each["folder"], each["bias"]) for each in protocol["episodes"]]
        elif (path / "protocol.json").is_file():
            later = sorted(file.parent.name for file in path.glob("episode_*/protocol.json"))
            places = [(name, 0.0) for name in (".", *later)]
        else:
            raise InputError(
                f"{path} holds no run: it has neither protocol.json nor evaluation.json"
            )
        self.entries = [
            Entry(name, path / name, bias, read_json(file) if file.exists() else None)
            for name, bias in places
            for file in [path / name / "result.json"]
        ]

    @property
    def episode_folders(self) -> list[Path]:
        """Those in which a simulator has written something."""
        return [each.folder for each in self.entries if (each.folder / "protocol.json").exists()]

    def results(self, bias: float | None = None) -> list[dict[str, Any]]:
        return [each.result for each in self.entries if each.result and bias in (None, each.bias)]

    def totals(self) -> dict[float, list[Totals]]:
        """For each bias: one row for each layout, and one for all."""
        tables = {}
        for bias in dict.fromkeys(entry.bias for entry in self.entries):
            results = self.results(bias)
            tables[bias] = [
                Totals.of(
                    f"layout {layout}", [each for each in results if each["layout"] == layout]
                )
                for layout in sorted({result["layout"] for result in results})
            ] + [Totals.of("all", results)]
        return tables

    def write_totals(self) -> None:
        write_json(self.path / "_result.json", benchmark_result(self.results()))
        for bias in {entry.bias for entry in self.entries}:
            if (folder := self.path / f"bias_{bias}").is_dir():
                write_json(folder / "_result.json", benchmark_result(self.results(bias)))
