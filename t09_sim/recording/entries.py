"""One episode of a stored run, as tables and reports show it, however damaged its files are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, read_json_lines
from t09_sim.recording import format_1
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.ranking import changes_by_control, list_changes, ranking
from t09_sim.recording.results import lost_result
from t09_sim.recording.stored_json import (
    dynamics_of,
    judge_rule_of,
    naming_damage,
    read_left_out,
    read_manifest,
    read_result,
)
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.judging import Outcome
from t09_sim.tasks.registry import traits_of
from t09_sim.tasks.traits import Traits

_UNKNOWN = dict.fromkeys(("agent", "backend", "policy"), "unknown") | {"privileged": False}


@dataclass
class Entry:
    """An episode's result, with `ranked` and `changed` derived anew from its protocol."""

    name: str
    folder: Path
    bias: float = 0.0
    condition: str = ""  # in a sweep: "none", a variation's name, or "all"
    task: str = ""  # in a suite
    result: dict[str, Any] | None = None  # None if it has not run to its end; an error if damaged
    changed: list[str] = field(default_factory=list)
    is_overturned: bool = False  # a success by an earlier judge rule, and none by the present one
    damage: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seed: int | None = None
    layout: int | None = None
    wall_time: float | None = None  # s from its first step to its last
    dynamics: int | None = None

    @property
    def has_started(self) -> bool:
        return (self.folder / "protocol.json").exists()

    @property
    def is_judged(self) -> bool:
        return self.result is not None and self.result["outcome"] == Outcome.JUDGED

    @property
    def is_success(self) -> bool:
        return bool(self.result and self.result["success"])

    @cached_property
    def depends_on(self) -> Dependencies:
        known = Dependencies.from_json(self.result or {})
        if not known.scene_sha256:  # releases up to 0.2.0 kept only the scene itself
            with suppress(InputError):
                scene = StoredEpisode(self.folder).setup.scene
                return replace(known, scene_sha256=scene_sha256(scene))
        return known

    def read(self, planned: dict[str, Any], changed: Sequence[str] = ()) -> "Entry":
        """`planned` and `changed` are what an evaluation knows of the episode beforehand."""
        changes, result = list(changed), {}
        try:
            if (self.folder / "result.json").exists():
                result = read_result(self.folder)
        except InputError as error:
            self.damage.append(str(error))
            facts = {"seed": None, "layout": None} | _UNKNOWN | planned
            result = lost_result(facts, changes, "its result.json is damaged")
        is_judged = result.get("outcome") == Outcome.JUDGED
        if is_judged or self.has_started:
            with self._noting_damage("protocol.json"):
                protocol = read_json(self.folder / "protocol.json")
                changes += list_changes(
                    protocol["config"],
                    protocol["mode"],
                    protocol.get("task", format_1.TASK),
                    has_budget=bool(protocol["steps_max"]),
                )
        if is_judged:
            self._inspect(result, planned)
        changes += result.get("changed", ())
        changes += changes_by_control(result.get("task", ""), result.get("control", ()))
        if self.is_overturned:
            changes.append("judge")
        known = result | planned
        self.seed, self.layout = known.get("seed"), known.get("layout")
        self.changed = sorted(set(changes))
        if result:
            unnamed = {"task": format_1.TASK, "task_code": planned.get("task_code", {})}
            self.result = unnamed | result | ranking(changes)
        return self

    def _inspect(self, result: dict[str, Any], planned: dict[str, Any]) -> None:
        if any(result[key] != planned.get(key, result[key]) for key in ("seed", "layout")):
            self.damage.append(f"{self.folder} holds the episode of another seed or layout")
        if self.task not in ("", result.get("task")):
            self.damage.append(f"{self.folder} holds the episode of another task")
        with self._noting_damage("manifest.json"):
            manifest = read_manifest(self.folder)
            self.wall_time, self.dynamics = manifest.get("wall_time"), dynamics_of(manifest)
            if manifest["files"] is None:
                self.damage.append(f"the simulator stopped before it had sealed {self.folder}")
        with self._noting_damage("events.json"):
            left_out = read_left_out(self.folder)
            if any(left_out.values()):
                self.notes.append(
                    f"Capped: of the commands that took no step, {left_out['keyframes']} have no "
                    f"key frame, and {left_out['commands']} have no row in commands.jsonl."
                )
        traits = traits_of(result.get("task", format_1.TASK))
        if result["success"] and judge_rule_of(result) < traits.judge_rule:
            with self._noting_damage("states.jsonl"):
                self._judge_again(judge_rule_of(result), traits)

    def _judge_again(self, rule: int, traits: Traits) -> None:
        if traits.audit is None:
            return
        states = list(read_json_lines(self.folder / "states.jsonl"))
        now = traits.audit(read_json(self.folder / "protocol.json"), states, traits.judge_rule)
        if now["outcome"] != Outcome.JUDGED:
            self.damage.append(f"{self.folder / 'states.jsonl'} does not hold the whole episode")
        elif not now["success"]:
            self.is_overturned = True
            present = traits.judge_rule
            self.notes.append(
                f"A success only by judge rule {rule}: now {traits.judge_rules[present]}, "
                f"so rule {present} gives {now['score']:g}."
            )

    @contextmanager
    def _noting_damage(self, name: str) -> Iterator[None]:
        try:
            with naming_damage(self.folder / name):
                yield
        except InputError as error:
            if str(error) not in self.damage:
                self.damage.append(str(error))
