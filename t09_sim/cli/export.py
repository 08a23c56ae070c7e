"""`t09 export`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from t09_sim.cli.flags import add_flags, read_flags
from t09_sim.common.console import say
from t09_sim.learning.options import ExportOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="+", help="episodes or evaluations")
    parser.add_argument("--out", type=Path, required=True, help="the dataset's folder, a new one")
    add_flags(parser, ExportOptions, ExportOptions.public())


def run(arguments: argparse.Namespace) -> None:
    export_and_tell(arguments.folder, arguments.out, read_flags(arguments, ExportOptions))


def export_and_tell(folders: Sequence[Path], out: Path, options: ExportOptions) -> None:
    from t09_sim.learning.export import export_dataset

    export = export_dataset(folders, out, options)
    for name, reason in export.left_out.items():
        say(f"Left out {name}: {reason}")
    if count := sum(source["simulated_again"] for source in export.sources):
        say(
            f"{count} episodes were stored without setpoints. Their states and actions are from a "
            "new simulation of their commands, which gave the same verdict."
        )
    if export.failures:
        say(f"Left out {export.failures} episodes that failed; --all takes them too.")
    print(f"{len(export.sources)} episodes in {out}")
