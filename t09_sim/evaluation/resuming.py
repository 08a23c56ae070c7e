"""Whether an evaluation can go on in its folder, and which of its episodes it can keep."""

from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError, shorten
from t09_sim.recording.audit import check_episode, check_totals
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.entries import Entry
from t09_sim.recording.stored_json import read_evaluation
from t09_sim.tasks.config import Config

# `Dependencies` compares the code. A later release can go on with an earlier one's evaluation.
_NOT_COMPARED = (".task_code", ".agent_code", ".task_sha256", ".flags", ".versions.t09_sim")


def require_same_protocol(out: Path, protocol: dict[str, Any]) -> None:
    stored = _read_protocol(out)
    change = _find_change(stored, protocol, "")
    change = change or Dependencies.from_json(stored).describe_changed_code(
        Dependencies.from_json(protocol)
    )
    if change:
        raise InputError(f"cannot resume {out}, because the protocol has changed: {change}")


def why_run_again(entry: Entry, planned: Dependencies) -> str | None:
    """None for an episode that is sealed and whole, and has the verdict that it would get now."""
    if entry.damage:
        return f"damaged: {entry.damage[0]}"
    if not entry.result or not entry.is_judged:
        return "it has no score"
    if entry.is_overturned:
        return "it is a success only by an earlier judge rule, and rules are not mixed"
    if planned.task_code and not entry.depends_on.task_code:
        return "it does not say which code of the task judged it"
    if change := entry.depends_on.describe_changed_code(planned):
        return change
    if not entry.depends_on.has_scene_of(planned):
        return "its seed now gives another scene or instruction"
    problems = check_episode(entry.folder, entry.changed, [])["problems"]
    problems += check_totals(entry.folder, [entry.result])
    return f"it fails its audit: {problems[0]}" if problems else None


def _read_protocol(out: Path) -> dict[str, Any]:
    try:
        protocol = read_evaluation(out)
        # Keys that are newer than the evaluation get their standard values.
        for part in (protocol, *protocol["suite"].values()):
            part["config"] = Config.from_dict(part["config"]).to_dict()
        return protocol
    except InputError as error:
        raise InputError(
            f"cannot resume, because the protocol is lost: {error}. `t09 report {out}` still "
            "shows the episodes; evaluate into another folder"
        ) from error


def _find_change(stored: Any, wanted: Any, where: str) -> str | None:
    if where in _NOT_COMPARED or stored == wanted:
        return None
    if isinstance(stored, dict) and isinstance(wanted, dict):
        changes = (_find_change(stored.get(key), wanted[key], f"{where}.{key}") for key in wanted)
        return next(filter(None, changes), None)
    if where == ".episodes":
        return "tasks, seeds, layouts, biases, repeats or the sweep differ"
    return f"{where[1:]} was {shorten(stored)}, and is now {shorten(wanted)}"
