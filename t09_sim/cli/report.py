"""`t09 report`."""

import argparse

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.console import say
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.report import write_report
from t09_sim.viewers.tables import FORMATS, format_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)
    parser.add_argument(
        "--table", type=str.lower, choices=FORMATS, help="print the results so, and write no page"
    )


def run(arguments: argparse.Namespace) -> None:
    stored = StoredRun(arguments.folder)
    shown = format_table(stored, arguments.table) if arguments.table else write_report(stored)
    for caveat in stored.caveats():
        say(caveat)
    print(shown)
