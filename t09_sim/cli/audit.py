"""`t09 audit`."""

import argparse
from contextlib import suppress

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import write_json
from t09_sim.recording.audit import check_episode, check_totals
from t09_sim.recording.entries import Entry
from t09_sim.recording.runs import StoredRun
from t09_sim.recording.wording import describe_ranking
from t09_sim.viewers.plots import plot_curves, subject_curve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    stored = StoredRun(arguments.folder)
    started = [each for each in stored.entries if each.damage or each.has_started]
    if failed := sum(not _audit(entry) for entry in started):
        problems = [f"{failed} of {len(stored.entries)} episodes did not pass"]
    else:
        problems = check_totals(stored.path, stored.results())
    if problems := stored.damage + problems:
        raise T09Error(f"the audit failed: {'; '.join(problems)}")


def _audit(entry: Entry) -> bool:
    audit = check_episode(entry.folder, entry.changed, entry.damage)
    write_json(entry.folder / "audit.json", audit | {"notes": entry.notes})
    with suppress(InputError):  # the audit has named the damage
        plot_curves(entry.folder / "trajectories.png", [subject_curve(entry.folder)], "the goal")
    verdict = "FAILED"
    if audit["passed"]:
        score = audit["recomputed"]["score"]
        points = "no score" if score is None else f"score {score}"
        verdict = (
            f"passed, {points}, by judge rule {audit['judge_rule']} "
            f"({audit['judge_rule_text']}) {describe_ranking(entry.changed)}"
        )
    print(f"{entry.folder}: {verdict}".rstrip(), *audit["problems"], *entry.notes, sep="\n  ")
    return bool(audit["passed"])
