"""`t09 doctor`."""

import argparse
from itertools import chain

from t09_sim.control.policies.catalog import resolve_policy
from t09_sim.provision.system import CheckResult, examine_machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="do not try the package index")


def run(arguments: argparse.Namespace) -> int:
    failed = False
    policy = CheckResult("ok", "policy auto", resolve_policy("auto"))
    for finding in chain(examine_machine(offline=arguments.offline), [policy]):
        print(f"{finding.level:5} {finding.subject:15} {finding.text}", flush=True)
        failed |= finding.level == "FAIL"
    return int(failed)
