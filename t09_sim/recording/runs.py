"""A stored run of one episode or of many, and its totals."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import write_json
from t09_sim.recording.entries import Entry
from t09_sim.recording.pairing import rates_by_key, wilson_interval
from t09_sim.recording.ranking import list_changes
from t09_sim.recording.results import benchmark_result
from t09_sim.recording.stored_json import read_evaluation, understanding
from t09_sim.tasks.variations import name_condition, parse_variation

_EPISODE_NAME = re.compile(
    r"((?P<condition>[a-z]+)/)?(bias_(?P<bias>-?\d+(\.\d+)?(e-\d+)?)/)?(repeat_\d+/)?s\d+_l\d+"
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
    interval: tuple[float, float]  # Wilson's, at 95 %; the repeats of an episode count as one

    @classmethod
    def of(cls, title: str, entries: list[Entry]) -> "Totals":
        results = [entry.result for entry in entries if entry.result]
        judged = [result for result in results if result["outcome"] == "judged"]
        rates = rates_by_key(
            ((it.condition, it.bias, it.seed, it.layout), it.is_success)
            for it in entries
            if it.is_judged
        )
        return cls(
            interval=wilson_interval(sum(rates.values()), len(rates)),
            title=title,
            judged=len(judged),
            successes=sum(result["success"] for result in judged),
            strict=sum(result["strict"] for result in judged),
            mean_score=fmean(result["score"] for result in judged) if judged else None,
            errors=len(results) - len(judged),
            unfinished=len(entries) - len(results),
            failures=dict(
                Counter(each["failure"] for each in judged if each["failure"]).most_common()
            ),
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


def planned_facts(
    evaluation: dict[str, Any], seed: int, layout: int, condition: str
) -> dict[str, Any]:
    """What an evaluation's protocol says of an episode that left no result."""
    return {
        "seed": seed,
        "layout": layout,
        "task": evaluation["task"],
        "variation": list(parse_variation(condition or evaluation["variation"])),
        "agent": evaluation["label"],
        "privileged": evaluation["agent"] == "scripted",
        "backend": evaluation["backend"],
        "policy": evaluation["policy"],
    }


class StoredRun:
    """The folder of an episode or an evaluation, for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: list[str] = []  # of the run's own files; each entry lists its episode's
        if (path / "evaluation.json").is_file():
            try:
                self.entries = self._read_planned()
            except InputError as error:
                self.damage.append(f"{error}. These are the episodes that were found.")
                self.entries = self._read_found()
        elif (path / "protocol.json").is_file():
            later = sorted(file.parent.name for file in path.glob("episode_*/protocol.json"))
            self.entries = [Entry(name, path / name).read({}) for name in (".", *later)]
        else:
            raise InputError(
                f"{path} holds no run: it has neither protocol.json nor evaluation.json"
            )

    def _read_planned(self) -> list[Entry]:
        protocol = read_evaluation(self.path)
        with understanding(self.path / "evaluation.json"):
            changed = list_changes(protocol["config"], task=protocol["task"])
        return [
            Entry(each["folder"], self.path / each["folder"], each["bias"], each["condition"]).read(
                planned_facts(protocol, each["seed"], each["layout"], each["condition"]), changed
            )
            for each in protocol["episodes"]
        ]

    def _read_found(self) -> list[Entry]:
        names = sorted(str(each.relative_to(self.path)) for each in self.path.glob("**/s*_l*/"))
        return [
            Entry(name, self.path / name, float(match["bias"] or 0), match["condition"] or "").read(
                {}
            )
            for name in names
            if (match := _EPISODE_NAME.fullmatch(name)) and match["condition"] != "attempts"
        ]

    def results(self, bias: float | None = None) -> list[dict[str, Any]]:
        return [each.result for each in self.entries if each.result and bias in (None, each.bias)]

    def totals(self) -> dict[float, list[Totals]]:
        """For each bias: one row for each layout, and one for all."""
        tables = {}
        for bias in dict.fromkeys(entry.bias for entry in self.entries):
            entries = [entry for entry in self.entries if entry.bias == bias]
            layouts = sorted({entry.layout for entry in entries if entry.layout is not None})
            tables[bias] = [
                Totals.of(f"layout {layout}", [each for each in entries if each.layout == layout])
                for layout in layouts
            ] + [Totals.of("all", entries)]
        return tables

    def conditions(self) -> dict[str, list[dict[str, Any]]]:
        """The results of each condition of a sweep; nothing for any other run."""
        names = dict.fromkeys(entry.condition for entry in self.entries if entry.condition)
        return {
            name: [each.result for each in self.entries if each.result and each.condition == name]
            for name in names
        }

    def caveats(self) -> list[str]:
        """What whoever reads the totals has to know, one sentence each."""
        results, caveats = self.results(), [f"Damaged: {each}" for each in self.damage]
        if unranked := [result for result in results if not result["ranked"]]:
            changed = ", ".join(sorted({name for each in unranked for name in each["changed"]}))
            caveats.append(
                f"Unranked: this is not the standard task (changed: {changed})."
                if len(unranked) == len(results)
                else f"Unranked: these totals mix {len(results) - len(unranked)} ranked and "
                f"{len(unranked)} unranked episodes (changed: {changed})."
            )
        if varied := {name_condition(it.get("variation", ())) for it in results} - {"none"}:
            caveats.append(
                "Sweep: the totals by layout mix all conditions."
                if self.conditions()
                else f"Variation: {', '.join(sorted(varied))}."
            )
        if any(result["privileged"] for result in results):
            caveats.append("Privileged: this agent was given the ground truth.")
        count = len(self.entries)
        if damaged := [entry.damage[0] for entry in self.entries if entry.damage]:
            caveats.append(
                f"Damaged: the files of {len(damaged)} of {count} episodes. The first: {damaged[0]}"
            )
        if errors := [it for it in self.entries if it.result and not (it.is_judged or it.damage)]:
            caveats.append(
                f"Errors: {len(errors)} of {count} episodes. The first: {errors[0].name}"
            )
        if len(results) < count:
            caveats.append(
                f"Incomplete: {count - len(results)} of {count} episodes have no result."
            )
        return caveats

    def write_totals(self) -> None:
        write_json(self.path / "_result.json", benchmark_result(self.results()))
        for name, results in self.conditions().items():
            if (self.path / name).is_dir():
                write_json(self.path / name / "_result.json", benchmark_result(results))
        for bias in {entry.bias for entry in self.entries}:
            if (folder := self.path / f"bias_{bias}").is_dir():
                write_json(folder / "_result.json", benchmark_result(self.results(bias)))
