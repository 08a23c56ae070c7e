"""The HTML pages. They need no network, and link the files beside them."""

import os
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2

from t09_sim.analysis.comparison import Comparison, Key, Side
from t09_sim.analysis.findings import state_findings
from t09_sim.analysis.sweep import SWEEP_COLUMNS, compare_conditions
from t09_sim.analysis.terms import explain_terms
from t09_sim.analysis.totals import COLUMNS, list_totals
from t09_sim.common.files import write_bytes
from t09_sim.common.pools import usual_workers, worker_pool
from t09_sim.recording.runs import StoredRun
from t09_sim.tasks.judging import Outcome
from t09_sim.viewers.episode_page import describe_episode
from t09_sim.viewers.repeating import read_run_flags

_REPORT = "report.html"
_WORTH_A_WORKER = 20  # episodes, against the time that one takes to start


def _write_page(template: str, file: Path, **values: object) -> Path:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("t09_sim.viewers"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template(template).render(columns=COLUMNS, **values)
    write_bytes(file, page.encode(errors="replace"))
    return file


def write_report(run: StoredRun) -> Path:
    results = sorted(run.results(), key=lambda result: result["outcome"] != Outcome.JUDGED)
    episodes = _describe_episodes(run)
    filters = {
        name: list(dict.fromkeys(episode[name] for episode in episodes))
        for name in ("task", "condition", "layout", "outcome")
    }
    return _write_page(
        "report.html",
        run.path / _REPORT,
        title=run.path.absolute().name,
        first=results[0] if results else None,
        findings=state_findings(run),
        caveats=run.caveats(),
        tables=list_totals(run),
        sweep_columns=SWEEP_COLUMNS,
        conditions=compare_conditions(run),
        terms=explain_terms(run),
        filters=filters,
        episodes=episodes,
    )


def _describe_episodes(run: StoredRun) -> list[dict[str, Any]]:
    describe = partial(describe_episode, run.path, flags=read_run_flags(run))
    workers = min(usual_workers(), len(run.entries) // _WORTH_A_WORKER)
    if workers > 1:
        with suppress(BrokenProcessPool), worker_pool(workers) as pool:  # if memory has run out
            episodes = list(pool.map(describe, run.entries, chunksize=4))
            for entry, episode in zip(run.entries, episodes, strict=True):
                entry.damage = episode["damage"]  # a worker has found it on a copy
            return episodes
    return list(map(describe, run.entries))


def write_comparison(comparison: Comparison, file: Path) -> Path:
    """A run's report is written too, unless it has one that can open at an episode."""

    def link(side: Side, key: Key, *, won: bool) -> dict[str, str]:
        entry = min(side.episodes[key], key=lambda each: each.is_success != won)
        report = side.run.path / _REPORT
        if report.exists():
            target, place = report, "#" + urlencode({"episode": entry.name})
        else:
            target, place = entry.folder / "result.json", ""
        outcome = (entry.result or {})["failure"] or "success"
        return {"href": quote(os.path.relpath(target, file.parent)) + place, "text": outcome}

    for side in comparison.sides:
        report = side.run.path / _REPORT
        takes_links = report.exists() and b"<details data-name=" in report.read_bytes()
        if not takes_links and os.access(side.run.path, os.W_OK):
            write_report(side.run)
    return _write_page("comparison.html", file, comparison=comparison, link=link)
