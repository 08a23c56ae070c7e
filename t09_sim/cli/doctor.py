"""`t09 doctor`."""

import argparse

from t09_sim.provision.system import examine_machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="do not try the package index")


def run(arguments: argparse.Namespace) -> int:
    failed = False
    for finding in examine_machine(offline=arguments.offline):
        print(f"{finding.level:5} {finding.subject:15} {finding.text}", flush=True)
        failed |= finding.level == "FAIL"
    return int(failed)
