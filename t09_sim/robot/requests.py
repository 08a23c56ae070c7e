"""What an agent sends, before it has been checked as a command."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from t09_sim.common.errors import InputError, shorten

MAX_COMMAND_BYTES = 64 * 1024
_MAX_DEPTH = 16


class JsonObject(dict[str, Any]):
    """A JSON object that also keeps the `pairs` as they were written, with any repeated key."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


class RejectedError(InputError):
    """A command is refused; `reason` is the code that programs get."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Request:
    """A command's text, for the records, and its fields or why it has none."""

    text: str
    fields: JsonObject | RejectedError

    @classmethod
    def from_text(cls, text: str) -> "Request":
        try:
            return cls(text, parse_object(text))
        except RejectedError as rejection:
            return cls(text, rejection)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Request":
        text = json.dumps(fields)
        is_too_large = len(text) > MAX_COMMAND_BYTES
        return cls.from_text(text) if is_too_large else cls(text, JsonObject([*fields.items()]))

    @property
    def means_done(self) -> bool:
        fields = self.fields
        return isinstance(fields, dict) and len(fields.pairs) == 1 and fields.get("done") is True


def parse_object(text: str) -> JsonObject:
    """The JSON object in `text`. What is refused here is not a command, and is not counted."""
    if len(text.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise RejectedError("too_large", f"a command may have {MAX_COMMAND_BYTES} bytes at most")
    too_deep = RejectedError("too_deep", f"a command may be nested {_MAX_DEPTH} deep at most")
    try:
        value = json.loads(text, parse_int=_parse_integer, object_pairs_hook=JsonObject)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise RejectedError("not_json", f"not valid JSON: {error}") from None
    if not isinstance(value, JsonObject):
        raise RejectedError("not_an_object", f"a command is a JSON object, not {shorten(value)}")
    if _is_deeper(value, _MAX_DEPTH):
        raise too_deep
    return value


def object_to_text(pairs: Iterable[tuple[str, Any]]) -> str:
    """As `json.dumps` writes an object, but a repeated key stays, for the checks to find."""
    return "{" + ", ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pairs) + "}"


def as_it_ran(text: str, reason: str) -> str:
    """The text that repeats a stored command, whose feedback had this `reason`.

    Earlier versions took the last value of a repeated key.
    """
    with suppress(RejectedError):
        request = parse_object(text)
        if reason != "repeated_key" and len(request.pairs) > len(request):
            return json.dumps(request)
    return text


def _parse_integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 300 else float(digits)  # int() refuses very long numbers


def _is_deeper(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(part, depth - 1) for part in parts)
