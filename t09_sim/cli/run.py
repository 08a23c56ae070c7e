"""`t09 run`."""

import argparse
from contextlib import closing
from pathlib import Path

from t09_sim.cli.flags import ENGINE, SCENE, add_flags, read_flags
from t09_sim.cli.output import print_command, print_verdict
from t09_sim.cli.restart import enter_python
from t09_sim.common.files import sha256_of
from t09_sim.env.command_list import read_command_list, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.env.options import SimOptions
from t09_sim.launching.preparation import prepare_run
from t09_sim.recording.folder import prepare_output
from t09_sim.viewers.summary import draw_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cmds", type=Path, required=True, help="a file of commands: a JSON array, or JSON Lines"
    )
    add_flags(
        parser,
        SimOptions,
        (*SCENE, *ENGINE, "scale", "end_on_success", "label", "out"),
        label="commands",
    )


def run(arguments: argparse.Namespace) -> int:
    options = prepare_run(read_flags(arguments, SimOptions).with_output())
    enter_python(options.prepared_python)
    commands = read_command_list(arguments.cmds)
    out = Path(options.out)
    prepare_output(out)
    with closing(options.open_simulation()) as simulation:
        given = {"agent": options.label, "end_on_success": options.ends_on_success}
        if arguments.cmds.is_file():  # and no pipe
            given["agent_code"] = {arguments.cmds.name: sha256_of(arguments.cmds)}
        setup = make_setup(simulation, options.seed, options.layout, **given)
        print(f"{options.backend}, {options.policy}: {setup.instruction}")
        draw_summary(*run_commands(simulation, setup, commands, out, print_command))
    return print_verdict(out)
