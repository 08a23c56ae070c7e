"""`t09 export`."""

import argparse
from pathlib import Path

from t09_sim.cli.flags import add_flags, add_switch, read_flags
from t09_sim.common.console import say
from t09_sim.env.options import SimOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="+", help="episodes or evaluations")
    parser.add_argument("--out", type=Path, required=True, help="the dataset's folder, a new one")
    add_flags(parser, SimOptions, ("image_size",))
    add_switch(parser, "all", "take the episodes that failed too")


def run(arguments: argparse.Namespace) -> None:
    from t09_sim.evaluation.export import export_dataset

    size = read_flags(arguments, SimOptions).image_size
    export = export_dataset(arguments.folder, arguments.out, size, failures=arguments.all)
    for name, reason in export.left_out.items():
        say(f"Left out {name}: {reason}")
    if count := sum(source["simulated_again"] for source in export.sources):
        say(
            f"{count} episodes were stored without setpoints. Their states and actions are from a "
            "new simulation of their commands, which gave the same verdict."
        )
    if export.failures:
        say(f"Left out {export.failures} episodes that failed; --all takes them too.")
    print(f"{len(export.sources)} episodes in {arguments.out}")
