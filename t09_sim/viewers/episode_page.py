"""What the report says of one episode."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from t09_sim.common.errors import InputError
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode, keyframe_path, usual_renderer
from t09_sim.recording.incidents import Incident, find_incidents, turning_point
from t09_sim.recording.runs import StoredRun
from t09_sim.recording.stored_json import read_evaluation, understanding
from t09_sim.recording.wording import describe_command, describe_ranking, describe_verdict
from t09_sim.robot.reports import CommandRecord
from t09_sim.tasks.protocol import PICK_BALL, EpisodeSetup
from t09_sim.viewers.plots import subject_curve

_PLOT_POINTS, _LOG_BYTES = 120, 3000
_FILES = (
    *("result.json", "events.json", "commands.jsonl", "states.jsonl", "protocol.json"),
    *("summary.png", "agent.log", "launch.log", "bag"),
)
_USUAL_FLAGS = {
    "backend": "mujoco",
    "device": "",
    "renderer": "engine",
    "interface": "ros",
    "variation": "",
    "bias": 0,
    "noise": 0.005,
    "image_size": 224,
    "chunk_steps": 0,
    "end_on_success": "auto",
    "episode_timeout": 0,
    "idle_timeout": 0,
}


def read_run_flags(run: StoredRun) -> dict[str, Any]:
    """Those of an evaluation's options that an episode's folder does not hold."""
    with suppress(InputError):
        protocol = read_evaluation(run.path)
        return {name: protocol[name] for name in ("agent", *_USUAL_FLAGS) if name in protocol}
    return {}


def describe_episode(run: StoredRun, entry: Entry, flags: dict[str, Any]) -> dict[str, Any]:
    def link(file: Path | None) -> str | None:
        return quote(str(file.relative_to(run.path))) if file and file.exists() else None

    folder, result = entry.folder, entry.result
    episode: dict[str, Any] = {
        "name": entry.name,
        "condition": entry.condition or f"bias {entry.bias * 1000:g} mm",
        "layout": str(entry.layout),
        "outcome": (result["failure"] or "success") if result else "unfinished",
        "result": result,
        "verdict": describe_verdict(result) if result else "Not finished",
        "unranked": describe_ranking(entry.changed),
        "damage": entry.damage,
        "notes": entry.notes,
        "files": {name: href for name in _FILES if (href := link(folder / name))},
        "video": link(next(folder.glob("episode=*.mp4"), None)),
        "log": _read_end(folder / "agent.log"),
        "course": None,
    }
    try:
        if entry.has_started:
            with understanding(folder):
                episode["course"] = _describe_course(entry, flags, link)
    except InputError as error:
        entry.damage += [str(error)] * (str(error) not in entry.damage)
    return episode


def _read_end(log: Path) -> str:
    with suppress(OSError), log.open("rb") as file:
        start = file.seek(max(log.stat().st_size - _LOG_BYTES, 0))
        return "[...]" * bool(start) + file.read().decode(errors="replace")
    return ""


def _describe_course(
    entry: Entry, flags: dict[str, Any], link: Callable[[Path], str | None]
) -> dict[str, Any]:
    stored, result = StoredEpisode(entry.folder), entry.result or {}
    if entry.is_judged and not any(state.end for state in stored.states[-1:]):
        raise InputError(f"{entry.folder / 'states.jsonl'} does not hold the whole episode")
    rate, curve = stored.config.task.timing.action_rate, subject_curve(stored)
    duration = max([*curve.times[-1:], 0.1])
    series = {
        f"{curve.label.capitalize()} height": curve.heights,
        "Distance to the goal": curve.distances,
    }
    incidents = find_incidents(stored.setup, stored.states, stored.commands)
    milestones, commands = result.get("milestones", {}), stored.outline
    has_failed = entry.is_judged and not entry.is_success
    cause = turning_point(incidents, milestones) if has_failed else None
    marked = _find_fault(commands, cause, milestones) if has_failed else None
    moments = [(step, name.replace("_", " "), "good") for name, step in milestones.items()]
    moments += [(each.step, each.text, "bad") for each in incidents]
    return {
        "instruction": stored.setup.instruction,
        "duration": duration,
        "step_time": 1 / rate,
        "cause": cause and cause.text,
        "moments": [(step / rate, text, kind) for step, text, kind in sorted(moments)],
        "first_keyframe": link(keyframe_path(entry.folder, 0)),
        "plots": [_plot(name, curve.times, it, duration) for name, it in series.items() if it],
        "repeat": _list_repetitions(entry, stored.setup, flags),
        "commands": [
            {
                "index": record.index,
                "text": describe_command(record.command_json),
                "time": record.start_step / rate,
                "feedback": record.feedback,
                "keyframe": record.index and link(keyframe_path(entry.folder, record.index)),
                "is_marked": record is marked,
            }
            for record in commands
        ],
    }


def _find_fault(
    commands: Sequence[CommandRecord], cause: Incident | None, milestones: dict[str, int]
) -> CommandRecord | None:
    """The cause's command; else the first since the last milestone that was not ok, or the last."""
    if cause:
        begun = [each for each in commands if each.start_step < cause.step]
        own = [each for each in commands if cause.index and each.index == cause.index]
        return next(iter([*own, *reversed(begun), *commands]), None)
    since = max(milestones.values(), default=0)
    bad = [each for each in commands if each.start_step >= since and not each.feedback.ok]
    return next(iter([*bad, *reversed(commands)]), None)


def _list_repetitions(entry: Entry, setup: EpisodeSetup, flags: dict[str, Any]) -> dict[str, str]:
    agent = setup.agent if setup.agent in ("scripted", "vision", "null") else "YOUR_AGENT"
    values = {"agent": agent, "end_on_success": 1 if setup.end_on_success else "auto"} | flags
    values |= {name: getattr(setup, name) for name in ("seed", "layout", "backend", "policy")}
    values |= {"variation": ",".join(setup.variation), "bias": entry.bias or setup.bias}
    if setup.renderer != usual_renderer(setup.backend, setup.mode):
        values["renderer"] = setup.renderer
    again = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in values.items()
        if value != _USUAL_FLAGS.get(name)
    ]
    task = [f"--task=YOUR_FILE.py:{setup.task}"] * (setup.task != PICK_BALL)
    again += task + ["--depth"] * setup.config.robot.cameras.depth
    others = ", with the same --config or --scale" * bool(set(entry.changed) - {"task", "depth"})
    folder = str(entry.folder.absolute())
    return {
        "Watch it in 3D": shlex.join(["./t09", "view", folder]),
        "Simulate the same commands again": shlex.join(["./t09", "replay", folder, *task]),
        f"Run the agent again{others}": shlex.join(["./t09", "demo", *again]),
    }


def _plot(title: str, times: Sequence[float], values: list[float], end: float) -> dict[str, Any]:
    """The points are in per cent of the plot's width and height."""
    top, chosen = max(*values, 0.1), [*range(0, len(times), max(1, len(times) // _PLOT_POINTS)), -1]
    points = (f"{100 * times[at] / end:.1f},{100 - 100 * values[at] / top:.0f}" for at in chosen)
    return {"title": title, "top": top, "points": " ".join(points)}
