"""One HTML page for a run. It needs no network, and links the pictures and videos beside it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, write_bytes
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode, keyframe_path
from t09_sim.recording.runs import COLUMNS, StoredRun
from t09_sim.recording.stored_json import understanding
from t09_sim.recording.sweep import SWEEP_COLUMNS, compare_conditions
from t09_sim.recording.wording import describe_command, describe_ranking, describe_verdict
from t09_sim.viewers.plots import subject_curve

_PLOT_POINTS = 240


def write_report(run: StoredRun) -> Path:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("t09_sim.viewers"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    results = sorted(run.results(), key=lambda result: result["outcome"] != "judged")
    page = templates.get_template("report.html").render(
        title=run.path.absolute().name,
        first=results[0] if results else None,
        caveats=run.caveats(),
        columns=COLUMNS,
        tables=run.totals(),
        sweep_columns=SWEEP_COLUMNS,
        conditions=compare_conditions(run),
        episodes=[_describe_episode(run, entry) for entry in run.entries],
    )
    write_bytes(run.path / "report.html", page.encode(errors="replace"))
    return run.path / "report.html"


def _describe_episode(run: StoredRun, entry: Entry) -> dict[str, Any]:
    def link(file: Path | None) -> str | None:
        return quote(str(file.relative_to(run.path))) if file and file.exists() else None

    folder, result = entry.folder, entry.result
    episode: dict[str, Any] = {
        "name": "episode" if entry.name == "." else entry.name,
        "result": result,
        "verdict": describe_verdict(result) if result else "Not finished",
        "unranked": describe_ranking(entry.changed),
        "damage": entry.damage,
        "notes": entry.notes,
        "summary": link(folder / "summary.png"),
        "video": link(next(folder.glob("episode=*.mp4"), None)),
        "instruction": "",
        "plots": [],
        "commands": [],
    }
    try:
        episode |= _describe_course(folder, link) if entry.has_started else {}
    except InputError as error:
        episode["damage"] = list(dict.fromkeys([*entry.damage, str(error)]))
    return episode


def _describe_course(folder: Path, link: Callable[[Path], str | None]) -> dict[str, Any]:
    with understanding(folder / "protocol.json"):
        protocol = read_json(folder / "protocol.json")
        rate = protocol["config"]["task"]["timing"]["action_rate"]
        instruction = protocol["instruction"]
    curve = subject_curve(folder)
    height = f"{curve.label.capitalize()} height"
    series = {height: curve.heights, "Distance to the goal": curve.distances}
    plots = [_plot(name, list(curve.times), values) for name, values in series.items() if values]
    commands = [
        {
            "index": record.index,
            "text": describe_command(record.command_json),
            "time": record.start_step / rate,
            "feedback": record.feedback,
            "keyframe": link(keyframe_path(folder, record.index)) if record.index else None,
        }
        for record in StoredEpisode(folder).outline
    ]
    return {"instruction": instruction, "plots": plots, "commands": commands}


def _plot(title: str, times: list[float], values: list[float]) -> dict[str, Any]:
    """The points are in per cent of the plot's width and height."""
    duration, top = max(times[-1], 0.1), max(*values, 0.1)
    chosen = [*range(0, len(times), max(1, len(times) // _PLOT_POINTS)), -1]
    points = (
        f"{100 * times[at] / duration:.1f},{100 - 100 * values[at] / top:.1f}" for at in chosen
    )
    return {"title": title, "duration": duration, "top": top, "points": " ".join(points)}
