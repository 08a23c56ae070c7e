"""Reads a user's YAML file as YAML 1.2, within limits that keep a refusal quick."""

import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from t09_sim.common.errors import InputError, shorten
from t09_sim.common.files import read_user_text

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 5000  # keys, values, lists and mappings; an alias counts as all that it stands for
MAX_VALUE_LENGTH = 1000

# 6.000, 0600 and 1:30. What these mean depends on the key, so they reach the settings as text.
_DOUBTFUL_NUMBER = re.compile(r"[-+]?(\d+\.\d{3}|0[\d_]+|[\d_]+:.*)")


def read_yaml(path: Path) -> Any:
    text = read_user_text(path, MAX_BYTES)
    reader: Any = YAML(typ="safe", pure=True)
    reader.Composer = _CheckingComposer
    try:
        return reader.load(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    # Besides its own errors, the library lets through those of a bad date, tag or version.
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        raise InputError(f"{path} is not valid YAML: {_describe(error, text)}") from error


def _describe(error: Exception, text: str) -> str:
    if mark := getattr(error, "problem_mark", None):
        parts = (getattr(error, name) for name in ("context", "problem"))
        cause = ", ".join(filter(None, parts)).replace(r"'\t'", r"'\t' (a tab; use spaces)")
        lines = text.split("\n")
        if lines[min(mark.line, len(lines) - 1)].startswith("```"):
            cause = "remove the Markdown fence (```)"
        for number, line in enumerate(lines[: mark.line + 1], 1):
            if "\N{NO-BREAK SPACE}" in line.partition("#")[0]:
                cause += f" (line {number} has a no-break space; use a plain one)"
                break
        return f"line {mark.line + 1}, column {mark.column + 1}: {cause}"
    return " ".join(str(error).split())


class _CheckingComposer(Composer):
    """Enforces the limits while the file is read, before any alias has been expanded."""

    def __init__(self, loader: YAML) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False  # YAML allows a name to be used again
        self._values = 0
        self._sizes: dict[int, int] = {}  # of each finished node, by its id

    def compose_node(self, parent: Node | None, index: object) -> Node:
        event, before = self.parser.peek_event(), self._values
        line = f"line {event.start_mark.line + 1}"
        if self.depth > MAX_DEPTH:
            raise InputError(f"{line}: nested more than {MAX_DEPTH} deep, which is the limit")
        node: Node = super().compose_node(parent, index)
        if not isinstance(event, AliasEvent):
            self._values += 1
            self._sizes[id(node)] = self._values - before
            _check_node(node, line)
        elif id(node) in self._sizes:
            self._values += self._sizes[id(node)]
        else:
            raise InputError(f"{line}: the alias *{event.anchor} is inside what it stands for")
        if self._values > MAX_VALUES:
            raise InputError(
                f"{line}: more than {MAX_VALUES} keys and values with aliases written out, "
                "which is the limit"
            )
        return node


def _check_node(node: Node, line: str) -> None:
    if isinstance(node, ScalarNode):
        if len(node.value) > MAX_VALUE_LENGTH:
            raise InputError(
                f"{line}: {shorten(node.value)} is over the limit of {MAX_VALUE_LENGTH} characters"
            )
        if _DOUBTFUL_NUMBER.fullmatch(node.value):
            node.tag = "tag:yaml.org,2002:str"
    elif isinstance(node, MappingNode):
        # The library's own check is skipped in a mapping that has a merge key.
        seen: set[str] = set()
        for key in (key for key, _ in node.value if isinstance(key, ScalarNode)):
            if key.value in seen:
                raise InputError(f"line {key.start_mark.line + 1}: {key.value} is given twice")
            seen.add(key.value)
