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
from yaml import MappingNode, ScalarNode, SequenceNode

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_user_text
from t09_sim.env.option_base import Options

#: Our launch files put this flag before the options that they fix, which follow as JSON.
LAUNCHED_WITH = "--launched-with"
_NEAR_MISS = 0.75  # difflib's ratio between "sead" and "seed"
_MAX_FILE_BYTES = 2**20
_MAX_SECTIONS = 2000  # nested aliases would multiply them without end
_ROS_OWN = ("use_sim_time", "start_type_description_service")
_NO_PARAMETERS = b"/**: {ros__parameters: {use_sim_time: false}}"  # ROS refuses an empty file
_MAP = "tag:yaml.org,2002:map"

type _Pairs = list[tuple[yaml.Node, yaml.Node]]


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
                warn(f"Using the parameter {key}={value}; a launch argument would override it")
            except InputError as error:
                warn(f"Ignoring the parameter {key!r}, which may be another node's: {error}")
    return kind.parse(chosen)


def _read_value(text: str) -> str:
    try:
        value = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return text
    return text if isinstance(value, MappingNode) else _as_text(value)


def _as_text(value: yaml.Node | None) -> str:
    items = value.value if isinstance(value, SequenceNode) else [value]
    return ",".join(item.value for item in items if isinstance(item, ScalarNode))


def _quoted(text: str) -> ScalarNode:
    return ScalarNode("tag:yaml.org,2002:str", text, style='"')


def _quote_file(path: Path) -> bytes:
    """It works on YAML's nodes, because ROS merges the sections that have the same name."""
    sections = itertools.count(1)

    def quote(section: yaml.Node, is_parameters: bool) -> _Pairs:
        if next(sections) > _MAX_SECTIONS:
            raise InputError(f"{path} has more than {_MAX_SECTIONS} sections, which is the limit")
        if not section.value:
            return []
        if not isinstance(section, MappingNode):
            raise InputError(f"{path}: expected node names, each with ros__parameters below it")
        pairs: _Pairs = []
        for key, value in section.value:
            name = _as_text(key)
            if not is_parameters:
                if below := quote(value, name == "ros__parameters"):
                    pairs.append((_quoted(name), MappingNode(_MAP, below)))
            elif name not in _ROS_OWN and not isinstance(value, MappingNode):  # ours are not nested
                pairs.append((_quoted(name), _quoted(_as_text(value))))
        return pairs

    text = read_user_text(path, _MAX_FILE_BYTES)
    try:
        documents = yaml.compose_all(text, yaml.BaseLoader)
        nodes = [pair for document in documents for pair in quote(document, False)]
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    return yaml.serialize(MappingNode(_MAP, nodes), encoding="utf-8") if nodes else _NO_PARAMETERS
