"""Evaluations side by side, on the episodes that they share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from t09_sim.common.errors import InputError, shorten
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.pairing import FEWEST_DECISIVE, LEVEL, Paired, rates_by_key
from t09_sim.recording.ranking import flatten
from t09_sim.recording.runs import StoredRun, Totals
from t09_sim.recording.stored_json import read_evaluation
from t09_sim.tasks.config import Config
from t09_sim.tasks.protocol import PICK_BALL
from t09_sim.tasks.variations import name_condition

COSTS = ("steps", "commands", "wall_time")
_CLOSE = 0.1  # an interval within this says something, even if no episode differs


class Key(NamedTuple):
    """What makes two episodes the same one."""

    condition: str
    seed: int
    layout: int

    def __str__(self) -> str:
        return f"{self.condition}, seed {self.seed}, layout {self.layout}"


class Side:
    """One run, under the name that the user gave for it."""

    def __init__(self, name: str, run: StoredRun, by_bias: bool) -> None:
        self.name, self.run, self.totals = name, run, Totals.of(name, run.entries)
        self.episodes: dict[Key, list[Entry]] = {}
        for entry in run.entries:
            if (result := entry.result) and entry.is_judged:
                parts = [name_condition(result.get("variation", ()))]
                parts += {result.get("task", PICK_BALL)} - {PICK_BALL}
                parts += [f"bias {entry.bias:g}"] * by_bias
                key = Key(" ".join(parts), result["seed"], result["layout"])
                self.episodes.setdefault(key, []).append(entry)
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
    paired: Paired[Key]

    @property
    def finding(self) -> str:
        paired, a, b = self.paired, self.a.name, self.b.name
        decisive = len(paired.only_a) + len(paired.only_b)
        if (most := max(map(abs, paired.interval))) < _CLOSE and paired.p_value >= LEVEL:
            return f"{a} and {b} are about equally good: within {most * 100:.0f} points."
        if paired.is_too_small:
            return (
                f"Too few episodes to tell: {a} and {b} differ in {decisive} of the "
                f"{len(paired.rates)} that they share, and it takes at least {FEWEST_DECISIVE}."
            )
        if paired.p_value >= LEVEL or not paired.is_consistent:
            return f"{a} and {b} may be equally good: the difference could be chance."
        better, worse = (a, b) if len(paired.only_a) > len(paired.only_b) else (b, a)
        return f"{better} is better than {worse}, by {abs(paired.difference) * 100:.0f} points."

    @property
    def differences(self) -> dict[str, tuple[Any, Any]]:
        """Between the protocols, as far as both have stored a value."""
        a, b = self.a.protocol, self.b.protocol
        keys = [key for key in a | b if (key in a and key in b) or key.startswith("robot.")]
        return {key: (a.get(key), b.get(key)) for key in keys if a.get(key) != b.get(key)}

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
        low, high = (f"{100 * end:+.0f}" for end in self.paired.interval)
        return (
            f"The first's rate less the second's is {100 * self.paired.difference:+.0f} points "
            f"(95 %: {low} to {high}). Exact McNemar test: p = {self.paired.p_value:.3g}."
        )

    def to_json(self) -> dict[str, Any]:
        paired, sides = self.paired, {"a": self.a, "b": self.b}
        return {
            "a": self.a.name,
            "b": self.b.name,
            "shared": len(paired.rates),
            "only_a": len(paired.only_a),
            "only_b": len(paired.only_b),
            "p_value": paired.p_value,
            "difference": paired.difference,
            "interval": paired.interval,
            "too_few": paired.is_too_small,
            "finding": self.finding,
            "episodes_only_a": [key._asdict() for key in paired.only_a],
            "episodes_only_b": [key._asdict() for key in paired.only_b],
            **{
                name: {key: side.cost(name, list(paired.rates)) for key, side in sides.items()}
                for name in COSTS
            },
            "protocol_differences": self.differences,
        }


class Comparison:
    """Each run against each other. Raises InputError if two have nothing in common."""

    def __init__(self, folders: Sequence[Path]) -> None:
        runs = [StoredRun(folder) for folder in folders]
        by_bias = any(len({entry.bias for entry in run.entries}) > 1 for run in runs)
        self.sides = [Side(str(run.path), run, by_bias) for run in runs]
        self.pairs = [
            Pair(a, b, Paired.of(a.rates, b.rates)) for a, b in combinations(self.sides, 2)
        ]
        for pair in self.pairs:
            if not pair.paired.rates:
                raise InputError(
                    f"{pair.a.name} and {pair.b.name} have no judged episode with the same task, "
                    "condition, seed and layout"
                )

    def caveats(self) -> list[str]:
        caveats = [f"{side.name}: {each}" for side in self.sides for each in side.run.caveats()]
        if any(len(repeats) > 1 for side in self.sides for repeats in side.episodes.values()):
            caveats.append("The repeats of an episode count as one, with their mean.")
        return caveats


def _describe_protocol(run: StoredRun) -> dict[str, Any]:
    facts = {
        key: sorted({result.get(key, default) for result in run.results()})
        for key, default in (("backend", ""), ("policy", ""), ("judge_rule", 1))
    }
    facts["bias"] = sorted({it.bias or (it.result or {}).get("bias", 0.0) for it in run.entries})
    described: dict[str, Any] = {key: it[0] if len(it) == 1 else it for key, it in facts.items()}
    with suppress(InputError):  # the caveats name the damage
        if (run.path / "evaluation.json").exists():
            protocol = read_evaluation(run.path)
            config = Config.from_dict(protocol.pop("config"))
            described |= protocol | {"episodes": len(protocol["episodes"])}
        else:
            stored = StoredEpisode(run.path)
            setup, manifest, config = stored.setup, stored.manifest, stored.config
            described |= {"label": setup.agent, "mode": setup.mode, "task": setup.task}
            described |= {"versions": manifest["versions"], "commit": manifest.get("commit")}
            described["policy_sha256"] = manifest["assets"].get("policy")
        described |= config.to_dict() | {"task_name": described.pop("task")}
    return dict(flatten(described))
