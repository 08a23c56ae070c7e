"""`t09 mcp`."""

import argparse
from contextlib import ExitStack

from t09_sim.cli.flags import ENGINE, add_flags, read_flags
from t09_sim.common.console import reserve_stdout
from t09_sim.common.errors import InputError
from t09_sim.nodes.options import SimOptions
from t09_sim.nodes.preparation import prepare_run

_LABEL = "mcp"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", help="start an episode with this seed, in place of joining a running one"
    )
    add_flags(
        parser,
        SimOptions,
        ("layout", *ENGINE, "out", "idle_timeout", "scale", "label", "record"),
        label=_LABEL,
    )


def run(arguments: argparse.Namespace) -> None:
    options = _episode_options(arguments)
    from t09_sim.client import Robot
    from t09_sim.evaluation.hosted import connect, hosted_episode
    from t09_sim.gateways.mcp_server import make_server

    reserve_stdout()
    with ExitStack() as stack:
        episode = stack.enter_context(hosted_episode(prepare_run(options)[0])) if options else None
        make_server(lambda: stack.enter_context(connect(episode) if episode else Robot())).run()


def _episode_options(arguments: argparse.Namespace) -> SimOptions | None:
    """None if a running simulator is to be joined."""
    if arguments.seed is not None:
        return read_flags(arguments, SimOptions).with_output()
    del arguments.seed
    for name, value in read_flags(arguments, SimOptions).changed().items():
        if (name, value) != ("label", _LABEL):
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} needs --seed; without it, a running simulator is joined")
    return None
