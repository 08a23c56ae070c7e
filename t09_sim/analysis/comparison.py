"""Evaluations side by side, on the episodes that they share."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from t09_sim.analysis.pairing import Difference, Paired, rates_by_key, weigh_together
from t09_sim.analysis.totals import Totals
from t09_sim.common.errors import InputError, shorten
from t09_sim.common.own_code import Code
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.ranking import flatten
from t09_sim.recording.runs import StoredRun
from t09_sim.recording.stored_json import read_evaluation
from t09_sim.tasks.config import Config
from t09_sim.tasks.protocol import DEFAULT_TASK
from t09_sim.tasks.registry import is_built_in
from t09_sim.tasks.variations import name_condition

COSTS = ("steps", "commands", "wall_time")
_CLOSE = 0.1  # an interval within this says something, even if no episode differs
_OF_ONE_TASK = ("task.budget.", "robot.eef.blocked_force", "robot.base.blocked_force")
_JUDGING_KEYS = ("task_code", "task.judge.", "task.timing.final_duration")
# The code is compared apart, and a suite's values follow from the others.
_NOT_A_SETTING = ("task_code", "agent_code", "task_sha256", "flags", "suite")


class Key(NamedTuple):
    """What makes two episodes the same one, if their scenes are equal too."""

    condition: str
    seed: int
    layout: int

    def __str__(self) -> str:
        return f"{self.condition}, seed {self.seed}, layout {self.layout}"


class Side:
    """One run, under a short name."""

    def __init__(self, name: str, run: StoredRun, by_bias: bool) -> None:
        self.name, self.run, self.totals = name, run, Totals.of(name, run.entries)
        self.episodes: dict[Key, list[Entry]] = {}
        for entry in run.entries:
            if entry.is_judged:
                self.episodes.setdefault(_key_of(entry, by_bias), []).append(entry)
        self.rates = rates_by_key(
            (key, entry.is_success) for key, entries in self.episodes.items() for entry in entries
        )
        self.protocol = _describe_protocol(run)

    def cost(self, name: str, keys: Sequence[Key]) -> float | None:
        """The mean of one of `COSTS`. Runs of version 0.1.0 have no wall time."""
        values = [
            [it.wall_time if name == "wall_time" else (it.result or {})[name] for it in entries]
            for entries in map(self.episodes.__getitem__, keys)
        ]
        is_known = values and all(None not in repeats for repeats in values)
        return fmean(map(fmean, values)) if is_known else None  # type: ignore[arg-type]


@dataclass(frozen=True)
class Pair:
    """Two sides, and their shared episodes."""

    a: Side
    b: Side
    difference: Difference[Key]

    @property
    def paired(self) -> Paired[Key]:
        return self.difference.paired

    @property
    def finding(self) -> str:
        difference, a, b = self.difference, self.a.name, self.b.name
        judging = [key for key in self.differences if key.startswith(_JUDGING_KEYS)]
        if judging:
            what = "the task's code" if judging[0] == "task_code" else judging[0]
            return (
                f"{a} and {b} were not judged alike: {what} differs. So their rates do not say "
                "which agent is better."
            )
        if difference.is_real:
            better, worse = (a, b) if self.paired.difference > 0 else (b, a)
            points = _as_points(abs(self.paired.difference)).removeprefix("+")
            return f"{better} is better than {worse}, by {points} points."
        most = max(map(abs, difference.interval))
        if most < _CLOSE:
            return f"{a} and {b} are about equally good: within {most * 100:.0f} points."
        if difference.has_too_few_seeds:
            return (
                f"Too few seeds to tell: {a} and {b} differ in {difference.differing_seeds} of the "
                f"{len(self.paired.leads)} that they share, and it takes at least "
                f"{difference.seeds_needed}."
            )
        return f"{a} and {b} may be equally good: the difference could be chance."

    @property
    def differences(self) -> dict[str, tuple[Any, Any]]:
        """Between the protocols, as far as both have stored a value."""
        a, b = self.a.protocol, self.b.protocol
        keys = [key for key in a | b if (key in a and key in b) or key.startswith("robot.")]
        if bool(self.a.run.tasks) != bool(self.b.run.tasks):  # a suite has these for each task
            keys = [key for key in keys if not key.startswith(_OF_ONE_TASK)]
        settings = {key: (a.get(key), b.get(key)) for key in keys if a.get(key) != b.get(key)}
        return self._compare_code() | settings

    def rows(self) -> list[list[str]]:
        """For a table whose columns are the figure, a and b."""
        paired, keys = self.paired, list(self.paired.rates)
        rates = (fmean(side) for side in zip(*paired.rates.values(), strict=True))
        rows = [
            [f"Success on the {len(keys)} shared episodes", *(f"{rate:.0%}" for rate in rates)],
            ["Won by this side alone", str(len(paired.only_a)), str(len(paired.only_b))],
        ]
        for name, title in zip(COSTS, ("Steps", "Commands", "Wall time, s"), strict=True):
            costs = (side.cost(name, keys) for side in (self.a, self.b))
            rows.append([title, *("-" if cost is None else f"{cost:.1f}" for cost in costs)])
        return rows + [
            [f"Differs: {key}", *(shorten(value, 40) for value in values)]
            for key, values in self.differences.items()
        ]

    @property
    def statistics(self) -> str:
        difference = self.difference
        low, high = map(_as_points, difference.interval)
        corrected = f", corrected for {difference.tests} pairs" if difference.tests > 1 else ""
        return (
            f"The first's rate less the second's is {_as_points(self.paired.difference)} points "
            f"(95 %: {low} to {high}). Exact sign-flip test over {len(self.paired.leads)} "
            f"seeds{corrected}: p = {difference.p_value:.3g}."
        )

    def caveats(self) -> list[str]:
        said, a, b = [], self.a.name, self.b.name
        others = len(self.a.rates.keys() & self.b.rates.keys()) - len(self.paired.rates)
        if others:
            said.append(
                f"{others} episodes of {a} and {b} have the same seed and layout, but another "
                "scene or instruction. They are left out."
            )
        for side in (self.a, self.b):
            results = side.run.results()
            if any(not is_built_in(it["task"]) and not it["task_code"] for it in results):
                said.append(f"{side.name} does not say which code of its task judged it.")
        return said

    def to_json(self) -> dict[str, Any]:
        paired, sides = self.paired, {"a": self.a, "b": self.b}
        return {
            "a": str(self.a.run.path),
            "b": str(self.b.run.path),
            "shared": len(paired.rates),
            "seeds": len(paired.leads),
            "only_a": len(paired.only_a),
            "only_b": len(paired.only_b),
            "p_value": self.difference.p_value,
            "uncorrected_p_value": paired.p_value,
            "difference": paired.difference,
            "interval": self.difference.interval,
            "too_few": self.difference.has_too_few_seeds,
            "finding": self.finding,
            "episodes_only_a": [key._asdict() for key in paired.only_a],
            "episodes_only_b": [key._asdict() for key in paired.only_b],
            **{
                name: {key: side.cost(name, list(paired.rates)) for key, side in sides.items()}
                for name in COSTS
            },
            "protocol_differences": self.differences,
        }

    def _compare_code(self) -> dict[str, tuple[str, str]]:
        """The first file that differs, in the task's code and in the agent's."""
        found: dict[str, tuple[str, str]] = {}
        for key in self.paired.rates:
            a, b = (side.episodes[key][0].depends_on for side in (self.a, self.b))
            if files := a.changed_task_files(b):
                found["task_code"] = _name_versions(files[0], a.task_code, b.task_code)
            if files := a.changed_agent_files(b):
                found["agent_code"] = _name_versions(files[0], a.agent_code, b.agent_code)
        return found


class Comparison:
    """Each run against each other. Raises InputError if two have nothing in common."""

    def __init__(self, folders: Sequence[Path]) -> None:
        runs = [StoredRun(folder) for folder in folders]
        by_bias = any(len({entry.bias for entry in run.entries}) > 1 for run in runs)
        names = _shorten_paths(folders)
        self.sides = [Side(name, run, by_bias) for name, run in zip(names, runs, strict=True)]
        couples = list(combinations(self.sides, 2))
        differences = weigh_together([_pair_up(a, b) for a, b in couples])
        self.pairs = [Pair(a, b, it) for (a, b), it in zip(couples, differences, strict=True)]

    def by_task(self) -> list[list[str]]:
        """A table of each side's successes and score, with its head; nothing without a suite."""
        rows = [["Task", *(side.name for side in self.sides)]]
        for task in dict.fromkeys(name for side in self.sides for name in side.run.tasks):
            rows.append([task, *(_describe_task(side, task) for side in self.sides)])
        return rows if len(rows) > 1 else []

    def caveats(self) -> list[str]:
        caveats = [f"{side.name}: {each}" for side in self.sides for each in side.run.caveats()]
        caveats += [each for pair in self.pairs for each in pair.caveats()]
        if any(len(repeats) > 1 for side in self.sides for repeats in side.episodes.values()):
            caveats.append("The repeats of an episode count as one, with their mean.")
        return list(dict.fromkeys(caveats))


def _describe_task(side: Side, task: str) -> str:
    entries = [it for it in side.run.entries if it.result and it.result["task"] == task]
    totals = Totals.of(task, entries)
    if totals.mean_score is None:
        return "-"
    return f"{totals.successes}/{totals.judged}, score {totals.mean_score:.1f}"


def _key_of(entry: Entry, by_bias: bool) -> Key:
    result = entry.result or {}
    parts = [name_condition(result.get("variation", ()))]
    if result["task"] != DEFAULT_TASK:
        parts.append(result["task"])
    if by_bias:
        parts.append(f"bias {entry.bias:g}")
    return Key(" ".join(parts), result["seed"], result["layout"])


def _pair_up(a: Side, b: Side) -> Paired[Key]:
    def have_one_scene(key: Key) -> bool:
        first, *others = (entry.depends_on for side in (a, b) for entry in side.episodes[key])
        return all(first.has_scene_of(other) for other in others)

    common = [key for key in a.rates if key in b.rates]
    if not common:
        raise InputError(
            f"{a.name} and {b.name} have no judged episode with the same task, condition, seed "
            "and layout"
        )
    rates = {key: (a.rates[key], b.rates[key]) for key in common if have_one_scene(key)}
    if not rates:
        raise InputError(
            f"{a.name} and {b.name} have no scene in common: the same seeds gave them other "
            "scenes, so the task's code or its configuration differs"
        )
    return Paired(rates)


def _shorten_paths(folders: Sequence[Path]) -> list[str]:
    """As few of their last parts as tell them apart."""
    paths = [Path(os.path.normpath(folder.absolute())).parts for folder in folders]
    length = 1
    while len({parts[-length:] for parts in paths}) < len(set(paths)):
        length += 1
    return [str(Path(*parts[-length:])) for parts in paths]


def _as_points(share: float) -> str:
    """A small one keeps a digit, so that it shows on which side of zero it lies."""
    points = 100 * share
    return f"{points:+.1g}" if 0 < abs(points) < 1 else f"{points:+.0f}"


def _name_versions(file: str, a: Code, b: Code) -> tuple[str, str]:
    """That file with the start of its hash; or the main file, for a side that lacks it."""

    def name_version(code: Code) -> str:
        name = file if file in code else next(iter(code))
        return f"{name} {code[name][:8]}"

    return name_version(a), name_version(b)


def _describe_protocol(run: StoredRun) -> dict[str, Any]:
    facts = {
        key: sorted({result.get(key, default) for result in run.results()})
        for key, default in (("backend", ""), ("policy", ""), ("judge_rule", 1))
    }
    facts["bias"] = sorted({it.bias or (it.result or {}).get("bias", 0.0) for it in run.entries})
    facts["dynamics"] = sorted({entry.dynamics for entry in run.entries if entry.dynamics})
    described: dict[str, Any] = {key: it[0] if len(it) == 1 else it for key, it in facts.items()}
    used = [result["control"] for result in run.results() if "control" in result]
    if used:
        described["control"] = ", ".join(sorted({way for ways in used for way in ways})) or "none"
    with suppress(InputError):  # the caveats name the damage
        if (run.path / "evaluation.json").exists():
            protocol = read_evaluation(run.path)
            config = Config.from_dict(protocol.pop("config"))
            described |= {key: it for key, it in protocol.items() if key not in _NOT_A_SETTING}
            described["episodes"] = len(protocol["episodes"])
        else:
            stored = StoredEpisode(run.path)
            setup, manifest, config = stored.setup, stored.manifest, stored.config
            described |= {"label": setup.agent, "mode": setup.mode, "task": setup.task}
            described |= {"versions": manifest["versions"], "commit": manifest.get("commit")}
            described["policy_sha256"] = manifest["assets"].get("policy")
        described |= config.to_dict() | {"task_name": described.pop("task")}
    return dict(flatten(described))
