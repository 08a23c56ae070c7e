"""What the report says of one episode."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from t09_sim.analysis.command_times import CommandTimes
from t09_sim.analysis.diagnosis import Diagnosis, diagnose
from t09_sim.analysis.moments import list_moments
from t09_sim.analysis.terms import explain_failure
from t09_sim.common.errors import InputError
from t09_sim.common.files import read_end
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode, keyframe_path
from t09_sim.recording.stored_json import naming_damage
from t09_sim.recording.wording import describe_command, describe_ranking, describe_verdict
from t09_sim.robot.reports import CommandRecord
from t09_sim.viewers.plots import subject_curve
from t09_sim.viewers.repeating import list_repetitions

_PLOT_POINTS, _LOG_BYTES = 120, 3000
_FILES = (
    *("result.json", "events.json", "commands.jsonl", "states.jsonl", "protocol.json"),
    *("summary.png", "agent.log", "launch.log", "bag"),
)


def describe_episode(root: Path, entry: Entry, flags: dict[str, Any]) -> dict[str, Any]:
    def link(file: Path | None) -> str | None:
        return quote(os.path.relpath(file, root)) if file and file.exists() else None

    folder, result = entry.folder, entry.result
    episode: dict[str, Any] = {
        "name": entry.name,
        "condition": entry.condition or f"bias {entry.bias * 1000:g} mm",
        "task": entry.task,
        "layout": str(entry.layout),
        "outcome": (result["failure"] or "success") if result else "unfinished",
        "result": result,
        "verdict": describe_verdict(result) if result else "Not finished",
        "unranked": describe_ranking(entry.changed),
        "damage": entry.damage,
        "notes": entry.notes,
        "files": {name: href for name in _FILES if (href := link(folder / name))},
        "video": link(next(folder.glob("episode=*.mp4"), None)),
        "log": read_end(folder / "agent.log", _LOG_BYTES),
        "course": None,
    }
    try:
        if entry.has_started:
            with naming_damage(folder):
                episode["course"] = _describe_course(entry, flags, link)
    except InputError as error:
        if str(error) not in entry.damage:
            entry.damage.append(str(error))
    return episode


def _describe_course(
    entry: Entry, flags: dict[str, Any], link: Callable[[Path], str | None]
) -> dict[str, Any]:
    stored, result = StoredEpisode(entry.folder), entry.result or {}
    diagnosis, curve = diagnose(stored), subject_curve(stored)
    duration = max([*curve.times[-1:], 0.1])
    series = {
        f"{curve.label.capitalize()} height": curve.heights,
        f"Distance to {curve.target_name}": curve.distances,
    }
    rate, marked = stored.config.task.timing.action_rate, _find_marked(stored.outline, diagnosis)
    return {
        "instruction": stored.setup.instruction,
        "meaning": explain_failure(stored.setup.task, result.get("failure") or ""),
        "rate": rate,
        "last_step": round(duration * rate),
        "diagnosis": diagnosis,
        "moments": list_moments(stored, diagnosis),
        "first_keyframe": link(keyframe_path(entry.folder, 0)),
        "plots": [_plot(name, curve.times, it, duration) for name, it in series.items() if it],
        "repeat": list_repetitions(entry, stored, flags),
        "commands": [
            {
                "record": record,
                "text": describe_command(record.command_json),
                "keyframe": record.index and link(keyframe_path(entry.folder, record.index)),
                "is_marked": record is marked,
            }
            for record in stored.outline
        ],
    }


def _find_marked(commands: Sequence[CommandRecord], diagnosis: Diagnosis) -> CommandRecord | None:
    if not diagnosis.is_cause:
        return None
    if diagnosis.index:
        return next((each for each in commands if each.index == diagnosis.index), None)
    return CommandTimes(commands).at(diagnosis.step)


def _plot(title: str, times: Sequence[float], values: list[float], end: float) -> dict[str, Any]:
    """The points are in per cent of the plot's width and height."""
    top, chosen = max(*values, 0.1), [*range(0, len(times), max(1, len(times) // _PLOT_POINTS)), -1]
    points = (f"{100 * times[at] / end:.1f},{100 - 100 * values[at] / top:.0f}" for at in chosen)
    return {"title": title, "top": top, "points": " ".join(points)}
