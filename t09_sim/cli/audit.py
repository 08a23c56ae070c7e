"""`t09 audit`."""

import argparse

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.errors import T09Error
from t09_sim.evidence.audit import audit_episode, check_totals
from t09_sim.evidence.entries import Entry
from t09_sim.evidence.runs import StoredRun
from t09_sim.evidence.wording import describe_ranking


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
    audit = audit_episode(entry.folder, entry.changed, entry.damage, entry.notes)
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
