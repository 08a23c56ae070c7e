"""What an agent sends, before it has been checked as a command."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from t09_sim.common.errors import InputError, shorten
from t09_sim.common.geometry import Array, vector
from t09_sim.robot.limits import NEWER_COMMANDS
from t09_sim.robot.setpoints import MOST_SETPOINTS, PALM, SETPOINT_NAMES

MAX_COMMAND_BYTES = 64 * 1024
MAX_CHUNK_BYTES = 1024 * 1024  # of a command that has setpoints
_SHORTEST_QUATERNION = 1e-6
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
        is_too_large = len(text) > _most_bytes(text)
        return cls.from_text(text) if is_too_large else cls(text, JsonObject([*fields.items()]))

    @property
    def is_step(self) -> bool:
        return isinstance(self.fields, dict) and self.fields.get("kind") == "step"

    @property
    def means_done(self) -> bool:
        fields = self.fields
        return isinstance(fields, dict) and len(fields.pairs) == 1 and fields.get("done") is True


def parse_object(text: str) -> JsonObject:
    """The JSON object in `text`. What is refused here is not a command, and is not counted."""
    limit = _most_bytes(text)
    if len(text.encode(errors="replace")) > limit:
        rows = f", and {MOST_SETPOINTS} setpoints," if limit == MAX_CHUNK_BYTES else ""
        raise RejectedError("too_large", f"a command may have {limit} bytes{rows} at most")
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


def read_number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise RejectedError("not_a_number", f"{key} must be a number, not {shorten(value)}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise RejectedError("not_finite", f"{key} must be finite, not {number}")
    return number


def read_setpoints(rows: object, key: str = "setpoints") -> Array:
    """A chunk, from lists or arrays. Raises RejectedError with the place of the first mistake."""
    width, rows = len(SETPOINT_NAMES), _as_list(rows)
    if not isinstance(rows, list | tuple) or not 0 < len(rows) <= MOST_SETPOINTS:
        found = f"{len(rows)} rows" if isinstance(rows, list | tuple) else shorten(rows)
        wanted = f"1 to {MOST_SETPOINTS} rows of {width} numbers"
        raise RejectedError("not_a_chunk", f"{key} must be {wanted}, not {found}")
    chunk = []
    for index, values in enumerate(rows):
        row = read_row(values, f"{key}[{index}]")
        for side, part in PALM.items():
            if has_zero_quaternion(row, side):
                place = f"{key}[{index}][{part.start + 3}:{part.stop}], the {side} palm's"
                raise RejectedError(
                    "zero_quaternion", f"{place} quaternion, is zero; it should have length 1"
                )
        chunk.append(row)
    return vector(chunk)


def read_row(values: object, key: str) -> Array:
    """One setpoint's numbers. Raises RejectedError."""
    width, values = len(SETPOINT_NAMES), _as_list(values)
    if not isinstance(values, list | tuple) or len(values) != width:
        found = str(len(values)) if isinstance(values, list | tuple) else shorten(values)
        raise RejectedError(
            "not_a_setpoint", f"{key} must be a row of {width} numbers, not {found}"
        )
    for column, value in enumerate(values):
        if type(value) is not float or not math.isfinite(value):
            read_number(f"{key}[{column}] ({SETPOINT_NAMES[column]})", value)
    return vector(values)


def has_zero_quaternion(row: Array, side: str) -> bool:
    return max(map(abs, row[PALM[side]][3:].tolist())) < _SHORTEST_QUATERNION


def object_to_text(pairs: Iterable[tuple[str, Any]]) -> str:
    """As `json.dumps` writes an object, but a repeated key stays, for the checks to find."""
    return "{" + ", ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pairs) + "}"


def as_it_ran(text: str, reason: str) -> str:
    """The text that repeats a stored command, whose feedback had this `reason`.

    Earlier versions took the last value of a repeated key, and knew fewer kinds.
    """
    with suppress(RejectedError):
        request = parse_object(text)
        if reason == "unknown_kind" and request.get("kind") in NEWER_COMMANDS:
            return json.dumps(request | {"kind": f"{request['kind']}, which was unknown then"})
        if reason != "repeated_key" and len(request.pairs) > len(request):
            return json.dumps(request)
    return text


def _as_list(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def _most_bytes(text: str) -> int:
    return MAX_CHUNK_BYTES if '"setpoints"' in text else MAX_COMMAND_BYTES


def _parse_integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 300 else float(digits)  # int() refuses very long numbers


def _is_deeper(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(part, depth - 1) for part in parts)
