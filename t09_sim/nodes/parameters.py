"""A node's options, out of all that a stack's parameters and a launch file give it."""

import difflib
import itertools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_user_text
from t09_sim.nodes.options import Options

#: Our launch files put this flag before the options that they fix, which follow as JSON.
LAUNCHED_WITH = "--launched-with"
_NEAR_MISS = 0.75  # difflib's ratio between "sead" and "seed"
_MAX_FILE_BYTES = 2**20
_MAX_SECTIONS = 2000  # nested aliases would multiply them without end
_ROS_OWN = ("use_sim_time", "start_type_description_service")


@contextmanager
def arguments_as_text(arguments: Sequence[str]) -> Iterator[list[str]]:
    """The same arguments with every parameter's value quoted, in parameter files too.

    ROS would read `007` as 7 and `on` as true, and give up on an empty value that is not even ours.
    """
    with ExitStack() as files:
        quoted = list(arguments)
        for index, flag in enumerate(arguments[:-1], 1):
            word = arguments[index]
            if flag in ("-p", "--param") and ":=" in word:
                name, _, value = word.partition(":=")
                if name not in _ROS_OWN:
                    quoted[index] = f"{name}:={json.dumps(_read_value(value), ensure_ascii=False)}"
            elif flag == "--params-file":
                copy = files.enter_context(os.fdopen(os.memfd_create("parameters"), "wb", 0))
                copy.write(_quote_file(Path(word)))
                quoted[index] = f"/proc/self/fd/{copy.fileno()}"
        yield quoted


def launched_with(arguments: Sequence[str]) -> dict[str, Any] | None:
    """None if the node was not started by one of our launch files."""
    if LAUNCHED_WITH not in arguments:
        return None
    return dict(json.loads(arguments[arguments.index(LAUNCHED_WITH) + 1]))


def choose_options[T: Options](
    kind: type[T],
    parameters: Mapping[str, Any],
    fixed: Mapping[str, Any] | None,
    warn: Callable[[str], object],
) -> T:
    """`fixed` is what a launch file gave. Under one, a parameter may be meant for other nodes."""
    chosen = dict(fixed or {})
    for key, value in parameters.items():
        name = key.strip().lower()
        if name not in kind.model_fields:
            if close := difflib.get_close_matches(name, kind.model_fields, 1, _NEAR_MISS):
                warn(f"Ignoring the parameter {key!r}; did you mean {close[0]!r}?")
        elif fixed is None:
            chosen[name] = value
        elif name in fixed:
            warn(f"Ignoring the parameter {key!r}: the launch argument decides that")
        else:
            try:
                kind.parse({name: value})
                chosen[name] = value
            except InputError as error:
                warn(f"Ignoring the parameter {key!r}, which may be another node's: {error}")
    return kind.parse(chosen)


def _read_value(text: str) -> str:
    try:
        value = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return text
    return text if isinstance(value, dict) else _as_text(value)


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(item for item in value if isinstance(item, str))
    return value if isinstance(value, str) else ""


def _quote_file(path: Path) -> bytes:
    sections = itertools.count(1)

    def quote_section(section: object, is_parameters: bool) -> dict[str, Any]:
        if next(sections) > _MAX_SECTIONS:
            raise InputError(f"{path} has more than {_MAX_SECTIONS} sections, which is the limit")
        if not isinstance(section, dict):
            raise InputError(f"{path}: expected node names, each with ros__parameters below it")
        if is_parameters:  # ours are never nested
            flat = {key: value for key, value in section.items() if not isinstance(value, dict)}
            return {key: _as_text(value) for key, value in flat.items() if key not in _ROS_OWN}
        return {
            key: quoted
            for key, value in section.items()
            if value and (quoted := quote_section(value, key == "ros__parameters"))
        }

    text = read_user_text(path, _MAX_FILE_BYTES)
    try:
        nodes = quote_section(yaml.load(text, yaml.BaseLoader) or {}, False)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    nothing: dict[str, Any] = {"/**": {"ros__parameters": {"use_sim_time": "false"}}}
    return yaml.dump(nodes or nothing, default_style='"', sort_keys=False, encoding="utf-8")
