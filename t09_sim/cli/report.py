"""`t09 report`."""

import argparse
from pathlib import Path

from t09_sim.evidence.report import write_report
from t09_sim.evidence.runs import StoredRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="of an episode or an evaluation")


def run(arguments: argparse.Namespace) -> None:
    print(write_report(StoredRun(arguments.folder)))
