"""`t09 report`."""

import argparse

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.console import say
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.report import write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    stored = StoredRun(arguments.folder)
    page = write_report(stored)
    for caveat in stored.caveats():
        say(caveat)
    print(page)
