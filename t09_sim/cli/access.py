"""`t09 access`."""

import argparse

from t09_sim.gateways import file_agent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--live", required=True, help="the folder that must be writable")
    parser.add_argument(
        "--private", nargs="+", required=True, help="what must exist, and be closed"
    )


def run(arguments: argparse.Namespace) -> int:
    return file_agent.main(["access", arguments.live, *arguments.private])
