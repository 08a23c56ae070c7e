"""Command-line flags for the options that the launch files take."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from t09_sim.env.option_base import Options

SCENE = ("seed", "layout", "variation", "task", "depth", "all_commands", "disturb")
ENGINE = ("backend", "device", "renderer", "window", "policy", "policy_path", "config")


def add_flags(
    parser: argparse.ArgumentParser, kind: type[Options], names: Iterable[str], **defaults: object
) -> None:
    """Values stay text here: `read_flags` checks them, as it would launch arguments."""
    for name in names:
        field = kind.model_fields[name]
        default = defaults.get(name, field.default)
        shown = f" (default: {default})" if default not in ("", False, -1) else ""
        settings: dict[str, Any] = {
            "default": default,
            "help": f"{field.description}{shown}".replace("%", "%%"),
        }
        extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
        if field.annotation is bool or extra.get("is_switch"):
            settings.update(nargs="?", const=True, metavar=extra.get("metavar", "0|1"))
        parser.add_argument(f"--{name.replace('_', '-')}", **settings)


def read_flags[T: Options](arguments: argparse.Namespace, kind: type[T]) -> T:
    return kind.parse(
        {name: value for name, value in vars(arguments).items() if name in kind.model_fields}
    )


def add_run_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the folder of an episode or an evaluation")


def add_switch(
    parser: argparse.ArgumentParser, name: str, description: str, default: int = 0
) -> None:
    """A flag that is given bare, or as `--name 0` or `--name 1`."""
    parser.add_argument(
        f"--{name}", nargs="?", type=int, choices=(0, 1), const=1, default=default, help=description
    )
