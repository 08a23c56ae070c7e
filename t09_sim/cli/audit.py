"""`t09 audit`."""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import write_json
from t09_sim.common.own_code import list_changed_files
from t09_sim.recording.audit import check_episode, check_totals
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.recording.wording import describe_ranking
from t09_sim.tasks.judging import Scorer
from t09_sim.tasks.loading import task_of
from t09_sim.tasks.registry import BUILT_IN_TASKS, traits_of
from t09_sim.viewers.plots import plot_curves, subject_curve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)
    parser.add_argument("--task", default="", help="the run's own task, to check its verdicts too")


def run(arguments: argparse.Namespace) -> None:
    stored = StoredRun(arguments.folder)
    started = [each for each in stored.entries if each.damage or each.has_started]
    if failed := sum(not _audit(entry, arguments.task) for entry in started):
        problems = [f"{failed} of {len(stored.entries)} episodes did not pass"]
    else:
        planned = len(stored.entries) if (stored.path / "evaluation.json").exists() else None
        problems = check_totals(stored.path, stored.results(), None if stored.damage else planned)
    problems = stored.damage + problems
    if problems:
        raise T09Error(f"the audit failed: {'; '.join(problems)}")


def _judge_again(folder: Path, task: str) -> dict[str, Any]:
    stored = StoredEpisode(folder)
    setup = stored.setup
    scorer = Scorer(task_of(setup, task).judge(setup), setup.final_steps)
    for state in stored.states:
        scorer.observe(state)
    verdict = scorer.abort("the states stop before the end")
    return {key: getattr(verdict, key) for key in ("outcome", "success", "score", "milestones")}


def _note_changed_code(entry: Entry, task: str) -> list[str]:
    with suppress(InputError):  # the audit has named it
        now = task_of(StoredEpisode(entry.folder).setup, task).code
        if files := list_changed_files(entry.depends_on.task_code, now):
            return [f"The task's code has changed since this run ({', '.join(files)})."]
    return []


def _audit(entry: Entry, task: str) -> bool:
    name = (entry.result or {}).get("task", "")
    if name in BUILT_IN_TASKS and not traits_of(name).audit:
        task = name
    judge_own = partial(_judge_again, entry.folder, task) if task else None
    audit = check_episode(entry.folder, entry.changed, entry.damage, judge_own)
    if task and entry.result:
        entry.notes += _note_changed_code(entry, task)
    write_json(entry.folder / "audit.json", audit | {"notes": entry.notes})
    with suppress(InputError):  # the audit has named the damage
        curve = subject_curve(StoredEpisode(entry.folder))
        plot_curves(entry.folder / "trajectories.png", [curve], curve.target_name)
    verdict = "FAILED"
    if audit["passed"] and audit["judge_rule"] is None:
        checked = "judged again by its task" if task else "its verdict is checked only with --task"
        verdict = f"passed; {checked} {describe_ranking(entry.changed)}"
    elif audit["passed"]:
        score = audit["recomputed"]["score"]
        points = "no score" if score is None else f"score {score}"
        verdict = (
            f"passed, {points}, by judge rule {audit['judge_rule']} "
            f"({audit['judge_rule_text']}) {describe_ranking(entry.changed)}"
        )
    print(f"{entry.folder}: {verdict}".rstrip(), *audit["problems"], *entry.notes, sep="\n  ")
    return bool(audit["passed"])
