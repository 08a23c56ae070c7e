"""`t09 mcp`."""

import argparse
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from t09_sim.cli.flags import ENGINE, SCENE, add_flags, add_switch, read_flags
from t09_sim.common.console import reserve_stdout, say
from t09_sim.common.errors import InputError
from t09_sim.env.options import SimOptions
from t09_sim.launching.preparation import prepare_run
from t09_sim.recording.folder import prepare_output

_LABEL = "mcp"
_SIGNS_OF_A_RUN = ("launch.log", "protocol.json", "result.json", "evaluation.json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", help="start an episode with this seed, in place of joining a running one"
    )
    add_flags(
        parser,
        SimOptions,
        (*SCENE[1:], *ENGINE, "out", "idle_timeout", "scale", "label", "record"),
        label=_LABEL,
    )
    add_switch(parser, "strict-schemas", "give the tools' schemas as APIs' strict modes need them")


def run(arguments: argparse.Namespace) -> None:
    options, strict = _episode_options(arguments), bool(arguments.strict_schemas)
    from t09_sim.client import Robot
    from t09_sim.evaluation.hosted import connect, hosted_episode
    from t09_sim.gateways.mcp_server import make_server

    all_commands = (options or read_flags(arguments, SimOptions)).offers_all_commands
    reserve_stdout()
    with ExitStack() as stack:
        if options is None:
            make_server(
                lambda: stack.enter_context(Robot()), strict=strict, all_commands=all_commands
            ).run()
            return
        options = prepare_run(options)
        out = claim_folder(Path(options.out))
        say(f"This episode goes to {out}")
        episode = stack.enter_context(hosted_episode(options.model_copy(update={"out": str(out)})))
        config = options.load_config().robot
        make_server(
            lambda: stack.enter_context(connect(episode)),
            config,
            strict=strict,
            all_commands=all_commands,
        ).run()


def claim_folder(out: Path) -> Path:
    """`out` at the first start, then `out/start_0002` and so on: hosts restart their servers.

    Whoever makes a folder's launch.log has it, so two that start together get one each.
    """
    for start in count(1):
        folder = out if start == 1 else out / f"start_{start:04d}"
        if not any((folder / name).exists() for name in _SIGNS_OF_A_RUN):
            prepare_output(folder)
            with suppress(FileExistsError):
                (folder / "launch.log").touch(exist_ok=False)
                break
    return folder


def _episode_options(arguments: argparse.Namespace) -> SimOptions | None:
    """None if a running simulator is to be joined."""
    if arguments.seed is not None:
        return read_flags(arguments, SimOptions).with_output()
    del arguments.seed
    for name, value in read_flags(arguments, SimOptions).changed().items():
        if (name, value) != ("label", _LABEL) and name != "all_commands":
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} needs --seed; without it, a running simulator is joined")
    return None
