"""`t09 launch`."""

import argparse
import os
from pathlib import Path

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.paths import share_dir
from t09_sim.env.option_base import Options
from t09_sim.env.options import Nav2Options, ReplayOptions, RvizOptions, SimOptions, StackOptions
from t09_sim.evaluation.plan import EvalOptions
from t09_sim.launching.preparation import prepare_run, require_rviz
from t09_sim.provision.variables import check_run_variables
from t09_sim.recording.bag import repair_all
from t09_sim.recording.folder import prepare_output

_OPTIONS: dict[str, type[Options]] = {
    "sim": SimOptions,
    "eval": EvalOptions,
    "replay": ReplayOptions,
    "rviz": RvizOptions,
    "nav2": Nav2Options,
    "slam": StackOptions,
    "moveit": StackOptions,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help=f"{', '.join(_OPTIONS)}, or the path of a launch file")
    parser.add_argument(
        "values", nargs="*", default=[], metavar="name:=value", help="launch arguments"
    )
    parser.add_argument("-s", "--show-args", action="store_true", help="list the file's arguments")


def run(arguments: argparse.Namespace) -> int:
    from t09_sim.launching.actions import describe_bag
    from t09_sim.launching.launcher import run_launch_file
    from t09_sim.launching.stacks import check_stack

    values = _split(arguments.values)
    name = arguments.file.removesuffix(".launch.py")
    if name not in _OPTIONS or Path(arguments.file).is_file():
        if not Path(arguments.file).is_file():
            raise InputError(
                f"{describe_unknown('launch file', arguments.file, _OPTIONS)}, or a path"
            )
        return run_launch_file(Path(arguments.file), values)
    kind = _OPTIONS[name]
    if arguments.show_args:
        for key, field in kind.public().items():
            print(f"{f'{key}:={field.default}':26} {field.description}")
        return 0
    # Launch would report bad input as a crash, and let a mistyped name pass.
    options = kind.parse(values)
    if isinstance(options, SimOptions):
        domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
        check_run_variables(splits_domains=options.truth_domain_id not in (-1, domain))
        options = prepare_run(options).with_output()
        fixed = {"out", "policy", "policy_path", "config", "task", "prepared_python"}
        values |= options.model_dump(include=fixed)
    elif isinstance(options, ReplayOptions):
        describe_bag(options)
        if options.rviz:
            require_rviz()
    elif isinstance(options, RvizOptions):
        require_rviz()
    elif isinstance(options, StackOptions):
        check_stack(name, options)
    if isinstance(options, SimOptions | ReplayOptions) and options.out:
        prepare_output(Path(options.out))
    values = {key.strip().lower(): value for key, value in values.items()}
    status = run_launch_file(share_dir() / "launch" / f"{name}.launch.py", values)
    if isinstance(options, SimOptions) and options.record and status:
        repair_all(Path(options.out))
    return status


def _split(words: list[str]) -> dict[str, str]:
    values = {}
    for word in words:
        name, separator, values[name] = word.partition(":=")
        if not separator:
            raise InputError(f"launch arguments are written name:=value, not {word!r}")
    return values
