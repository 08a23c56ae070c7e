"""A stored run of one episode or of many."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.recording.benchmark_result import write_totals
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.entries import Entry
from t09_sim.recording.ranking import list_changes
from t09_sim.recording.stored_json import naming_damage, read_evaluation
from t09_sim.tasks.registry import BUILT_IN_TASKS
from t09_sim.tasks.variations import name_condition, parse_variation

_EPISODE_NAME = re.compile(
    r"((?P<group>[a-z_]+)/)?(bias_(?P<bias>-?\d+(\.\d+)?(e-\d+)?)/)?(repeat_\d+/)?s\d+_l\d+"
)


def planned_facts(evaluation: dict[str, Any], episode: dict[str, Any]) -> dict[str, Any]:
    """What an evaluation's protocol says of an episode that left no result."""
    variation = evaluation["suite"].get(episode["task"], evaluation)["variation"]
    return {
        "seed": episode["seed"],
        "layout": episode["layout"],
        "task": episode["task"] or evaluation["task"],
        "variation": list(parse_variation(episode["condition"] or variation)),
        "agent": evaluation["label"],
        "privileged": evaluation["privileged"] or evaluation["agent"] == "scripted",
        "backend": evaluation["backend"],
        "policy": evaluation["policy"],
        "task_code": evaluation["task_code"],
        "agent_code": evaluation["agent_code"],
    }


def planned_changes(evaluation: dict[str, Any]) -> dict[str, list[str]]:
    """From the standard task: by each task of a suite, and otherwise under no name."""
    list_for = partial(list_changes, mode=evaluation["mode"], has_budget=True)
    if evaluation["suite"]:
        tasks = evaluation["suite"].items()
        return {name: list_for(it["config"], task=name) for name, it in tasks}
    return {"": list_for(evaluation["config"], task=evaluation["task"])}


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
        with naming_damage(self.path / "evaluation.json"):
            changed = planned_changes(protocol)
            plan = [(it, changed[it["task"]]) for it in protocol["episodes"]]
        entries = []
        for each, changes in plan:
            kind = each["bias"], each["condition"], each["task"]
            entry = Entry(each["folder"], self.path / each["folder"], *kind)
            entries.append(entry.read(planned_facts(protocol, each), changes))
        return entries

    def _read_found(self) -> list[Entry]:
        entries = []
        for name in sorted(str(it.relative_to(self.path)) for it in self.path.glob("**/s*_l*/")):
            match = _EPISODE_NAME.fullmatch(name)
            if match and match["group"] != "attempts":
                group = match["group"] or ""
                condition, task = ("", group) if group in BUILT_IN_TASKS else (group, "")
                bias = float(match["bias"] or 0)
                entries.append(Entry(name, self.path / name, bias, condition, task).read({}))
        return entries

    @property
    def tasks(self) -> list[str]:
        """Those of a suite."""
        named = {entry.task for entry in self.entries}
        return [name for name in BUILT_IN_TASKS if name in named]

    def results(self) -> list[dict[str, Any]]:
        return [each.result for each in self.entries if each.result]

    def caveats(self) -> list[str]:
        """What whoever reads the totals has to know, one sentence each."""
        results, caveats = self.results(), [f"Damaged: {each}" for each in self.damage]
        unranked = [result for result in results if not result["ranked"]]
        if unranked:
            changed = ", ".join(sorted({name for each in unranked for name in each["changed"]}))
            caveats.append(
                f"Unranked: this is not the standard task (changed: {changed})."
                if len(unranked) == len(results)
                else f"Unranked: these totals mix {len(results) - len(unranked)} ranked and "
                f"{len(unranked)} unranked episodes (changed: {changed})."
            )
        varied = {name_condition(it.get("variation", ())) for it in results} - {"none"}
        if varied and self.tasks:
            names = sorted({name for result in results for name in result["variation"]})
            caveats.append(f"Variation: {name_condition(names)}, as far as each task has them.")
        elif varied:
            caveats.append(
                "Sweep: the totals by layout mix all conditions."
                if any(entry.condition for entry in self.entries)
                else f"Variation: {', '.join(sorted(varied))}."
            )
        if any(result["privileged"] for result in results):
            caveats.append("Privileged: this agent was given the ground truth.")
        if any(result.get("map") for result in results):
            caveats.append("Map: this agent was given a map, with its named places.")
        count = len(self.entries)
        if slow := [it["real_time_factor"] for it in results if not it.get("kept_up", True)]:
            caveats.append(
                f"Too slow: the machine could not keep up with real time in {len(slow)} of {count} "
                f"episodes (down to a factor of {min(slow):.2f}), so the agent had more time."
            )
        damaged = [entry.damage[0] for entry in self.entries if entry.damage]
        if damaged:
            caveats.append(
                f"Damaged: the files of {len(damaged)} of {count} episodes. The first: {damaged[0]}"
            )
        errors = [it for it in self.entries if it.result and not (it.is_judged or it.damage)]
        if errors:
            caveats.append(
                f"Errors: {len(errors)} of {count} episodes. The first: {errors[0].name}"
            )
        if len(results) < count:
            caveats.append(
                f"Incomplete: {count - len(results)} of {count} episodes have no result."
            )
        if count > 1 and not all(entry.is_judged for entry in self.entries):
            caveats.append("Not ranked as a whole, until every planned episode has a score.")
        caveats += self._describe_mixtures()
        return caveats

    def write_totals(self) -> None:
        """At the top, and in the folder of each task, condition or bias."""
        groups = defaultdict(list)
        for entry in self.entries:
            for name in {".", entry.condition or ".", entry.task or ".", f"bias_{entry.bias}"}:
                groups[self.path / name].append(entry)
        for folder, entries in groups.items():
            if folder.is_dir():
                write_totals(folder, [it.result for it in entries if it.result], len(entries))

    def _describe_mixtures(self) -> Iterator[str]:
        judged = [entry for entry in self.entries if entry.is_judged]
        versions = sorted({entry.dynamics for entry in judged if entry.dynamics})
        if len(versions) > 1:
            listed = " and ".join(map(str, versions))
            yield f"Mixed: the episodes ran on versions {listed} of controller and physics."
        records = [Dependencies.from_json(entry.result or {}) for entry in judged]
        for earlier, later in pairwise(records):
            if change := earlier.describe_changed_code(later):
                yield f"Mixed: between two of the episodes, {change}."
                return
