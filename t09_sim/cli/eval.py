"""`t09 eval`."""

import argparse
import sys

from t09_sim.analysis.findings import state_findings
from t09_sim.analysis.sweep import SWEEP_COLUMNS, compare_conditions
from t09_sim.analysis.totals import COLUMNS, list_totals
from t09_sim.cli.flags import add_flags, read_flags
from t09_sim.cli.output import print_table
from t09_sim.common.errors import InputError, T09Error
from t09_sim.evaluation.plan import EvalOptions
from t09_sim.provision.ros import ros_environment
from t09_sim.provision.variables import check_ros_variables, check_run_variables
from t09_sim.recording.runs import StoredRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, EvalOptions, EvalOptions.public())


def run(arguments: argparse.Namespace) -> None:
    from t09_sim.evaluation.evaluate import evaluate

    if arguments.suite == "" and any(it.startswith("--suite") for it in sys.argv):
        raise InputError("--suite got an empty list; name tasks, or give it bare for all of them")
    options = read_flags(arguments, EvalOptions)
    if not options.ray:
        check_run_variables(splits_domains=True)
        check_ros_variables(ros_environment())  # any download happens here, where it shows
    stored = evaluate(options, _print_results)
    if errors := sum(not entry.is_judged or bool(entry.damage) for entry in stored.entries):
        raise T09Error(f"{errors} episodes ended in an error twice; --resume tries them again")


def _print_results(stored: StoredRun) -> None:
    tables = list_totals(stored)
    for bias, rows in tables.items():
        print(f"\nBias {bias * 1000:g} mm" if bias or len(tables) > 1 else "")
        print_table([COLUMNS, *(row.cells() for row in rows)])
    if conditions := compare_conditions(stored):
        print()
        print_table([SWEEP_COLUMNS, *(condition.cells() for condition in conditions)])
    print("", *state_findings(stored), sep="\n")
    if caveats := stored.caveats():
        print("", *caveats, sep="\n")
    print(f"\nReport: {stored.path / 'report.html'}")
