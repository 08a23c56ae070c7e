"""`t09 run`."""

import argparse
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from t09_sim.cli.flags import ENGINE, SCENE, add_flags, read_flags
from t09_sim.cli.output import print_command, print_verdict
from t09_sim.cli.restart import enter_python
from t09_sim.episode.episode import make_setup
from t09_sim.evidence.direct_run import read_command_list, run_commands
from t09_sim.evidence.folder import prepare_output
from t09_sim.nodes.options import SimOptions
from t09_sim.nodes.preparation import prepare_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cmds", type=Path, required=True, help="a JSON array, or JSON Lines")
    add_flags(parser, SimOptions, (*SCENE, *ENGINE, "scale", "label", "out"), label="commands")


def run(arguments: argparse.Namespace) -> int:
    options, python = prepare_run(read_flags(arguments, SimOptions).with_output())
    enter_python(python)
    commands = read_command_list(arguments.cmds)
    out = Path(options.out)
    prepare_output(out)
    with closing(options.open_simulation()) as simulation:
        setup = make_setup(simulation, options.seed, options.layout, agent=options.label)
        print(f"{options.backend}, {options.policy}: {setup.instruction}")
        run_commands(simulation, setup, commands, out, lambda record: print_command(asdict(record)))
    return print_verdict(out)
