"""`t09 audit`."""

import argparse

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.errors import T09Error
from t09_sim.evidence.audit import audit_episode, check_totals
from t09_sim.evidence.runs import StoredRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    stored, failed = StoredRun(arguments.folder), 0
    for entry in stored.entries:
        if (
            entry.result and entry.result["outcome"] == "judged"
        ) or entry.folder in stored.episode_folders:
            audit = audit_episode(entry.folder)
            failed += not audit["passed"]
            verdict = (
                "FAILED" if audit["problems"] else f"passed, score {audit['recomputed']['score']}"
            )
            print(f"{entry.folder}: {verdict}", *audit["problems"], sep="\n  ")
    if not failed and (problems := check_totals(stored.path, stored.results())):
        raise T09Error(f"the audit failed: {'; '.join(problems)}")
    if failed:
        raise T09Error(f"the audit failed for {failed} of {len(stored.entries)} episodes")
