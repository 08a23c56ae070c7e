"""`t09 mcp`."""

import argparse
import os
import sys
from contextlib import ExitStack

from t09_sim.cli.flags import ENGINE, add_flags, read_flags
from t09_sim.nodes.options import SimOptions
from t09_sim.nodes.preparation import prepare_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", help="start an episode with this seed, in place of joining a running one"
    )
    add_flags(
        parser,
        SimOptions,
        ("layout", *ENGINE, "out", "idle_timeout", "scale", "label", "record"),
        label="mcp",
    )


def run(arguments: argparse.Namespace) -> None:
    from t09_sim.client import Robot
    from t09_sim.evaluation.hosted import connect, hosted_episode
    from t09_sim.gateways.mcp_server import make_server

    # Standard output is the protocol's alone, and DDS libraries write their warnings there.
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with ExitStack() as stack:
        episode = None
        if arguments.seed is not None:
            options, _ = prepare_run(read_flags(arguments, SimOptions).with_output())
            episode = stack.enter_context(hosted_episode(options))
        make_server(lambda: stack.enter_context(connect(episode) if episode else Robot())).run()
