"""Writes docs/reference/ from the code: `./t09 exec python docs/tools/reference.py`."""

import argparse
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from t09_sim.cli.main import COMMANDS
from t09_sim.env import options
from t09_sim.evaluation.plan import EvalOptions
from t09_sim.launching.actions import as_argument

ROOT = Path(__file__).resolve().parents[2]
NOTICE = "<!-- docs/tools/reference.py writes this page from the code. -->"
MODULES = ("client", "direct", "tasks", "tasks.predicates", "tasks.skills")
SINGLE_NAMES = {"env.gymnasium_env": "T09Env", "env.wrappers": "for_reinforcement_learning"}
LAUNCH_FILES = {
    "sim": options.SimOptions,
    "eval": EvalOptions,
    "replay": options.ReplayOptions,
    "rviz": options.RvizOptions,
    "nav2": options.Nav2Options,
    "slam": options.StackOptions,
    "moveit": options.StackOptions,
}


def make_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells))


def describe_commands() -> Iterator[str]:
    yield "# Commands and launch files"
    yield "Each command prints its part of this page with `--help`."
    for name, (_, summary) in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"t09_sim.cli.{name}").add_arguments(parser)
        yield from (f"## t09 {name}", f"{summary[0].upper()}{summary[1:]}.")
        rows = [
            (f"`{'`, `'.join(it.option_strings) or it.metavar or it.dest.upper()}`", it.help or "")
            for it in parser._actions
            if it.help != argparse.SUPPRESS
        ]
        if rows:
            yield make_table(("Argument", "Meaning"), rows).replace("%%", "%")
    for name, kind in LAUNCH_FILES.items():
        yield f"## {name}.launch.py"
        if kind is EvalOptions:
            yield "It takes the flags of [`t09 eval`](#t09-eval), written as `image_size:=224`."
            continue
        rows = [
            (f"`{key}`", as_argument(field.default), field.description)
            for key, field in kind.public().items()
        ]
        yield make_table(("Argument", "Default", "Meaning"), rows)


def describe_call(name: str, function: Any) -> str:
    """Without the types, which the code has."""
    signature = inspect.signature(function)
    kept = [it.replace(annotation=it.empty) for it in signature.parameters.values()]
    kept = [it for it in kept if it.name not in ("self", "cls") and not it.name.startswith("_")]
    text = str(signature.replace(parameters=kept, return_annotation=signature.empty))
    return f"`{name}{re.sub(r'<[^>]*>', '...', text)}`"


def list_fields(kind: type) -> list[str]:
    """Of a dataclass or a named tuple."""
    names = [it.name for it in fields(kind)] if is_dataclass(kind) else getattr(kind, "_fields", ())
    return [name for name in names if not name.startswith("_")]


def has_own_constructor(kind: type) -> bool:
    is_generated = is_dataclass(kind) or Protocol in kind.__bases__
    return inspect.isfunction(vars(kind).get("__init__")) and not is_generated


def describe_members(kind: type) -> Iterator[tuple[str, str]]:
    if names := list_fields(kind):
        yield "fields", ", ".join(f"`{name}`" for name in names)
    for name, member in vars(kind).items():
        function = getattr(member, "fget", None) or getattr(member, "func", None)
        if name.startswith("_") or not (function or inspect.isroutine(member)):
            continue
        text = f"`{name}`" if function else describe_call(name, getattr(kind, name))
        yield text, (function or member).__doc__ or ""


def describe_python() -> Iterator[str]:
    yield "# Python names"
    yield "These keep working in later releases. The rest of the package can change."
    for module_name in (*MODULES, *SINGLE_NAMES):
        module = import_module(f"t09_sim.{module_name}")
        names = [SINGLE_NAMES[module_name]] if module_name in SINGLE_NAMES else module.__all__
        values = {name: getattr(module, name) for name in names}
        classes = {name: it for name, it in values.items() if inspect.isclass(it)}
        yield f"## t09_sim.{module_name}"
        rows = [
            (describe_call(name, it), it.__doc__ or "")
            if inspect.isfunction(it)
            else (f"`{name}`", "")
            for name, it in values.items()
            if name not in classes
        ]
        if rows:
            yield make_table(("Name", "Notes"), rows)
        for name, kind in classes.items():
            yield from (f"### {name}", inspect.cleandoc(kind.__doc__ or ""))
            if has_own_constructor(kind):
                yield describe_call(name, kind.__init__)
            if members := list(describe_members(kind)):
                yield make_table(("Member", "Notes"), members)


def describe_messages() -> Iterator[str]:
    yield "# Messages"
    yield "The types of `t09_msgs`. [The ROS interface](../interface.md) says where each is used."
    for kind in ("action", "srv", "msg"):
        for file in sorted(ROOT.glob(f"t09_msgs/{kind}/*.{kind}")):
            yield from (f"## {kind}/{file.stem}", f"```text\n{file.read_text().strip()}\n```")


def make_pages() -> dict[Path, str]:
    pages = {
        "commands": describe_commands,
        "python": describe_python,
        "messages": describe_messages,
    }
    return {
        ROOT / f"docs/reference/{name}.md": "\n\n".join([*filter(None, describe()), NOTICE]) + "\n"
        for name, describe in pages.items()
    }


if __name__ == "__main__":
    for path, page in make_pages().items():
        path.write_text(page)
