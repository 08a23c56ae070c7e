"""A list of commands from a file, run as a judged episode in one process."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError, shorten
from t09_sim.common.files import read_user_text
from t09_sim.env.episode import Episode
from t09_sim.env.judged import judged_episode
from t09_sim.env.simulation import Simulation
from t09_sim.robot.reports import CommandRecord
from t09_sim.robot.requests import JsonObject, as_it_ran, object_to_text
from t09_sim.scene.state import EndReason
from t09_sim.tasks.judging import Verdict
from t09_sim.tasks.protocol import EpisodeSetup

MAX_LIST_BYTES = 8 * 2**20
MAX_LIST_VALUES = 100_000  # lists and objects
_SPACE = re.compile(r"\s*")
_MISTAKES = {
    ("```",): "remove the Markdown fence (```) around the commands",
    ("#", "//", "/*"): "JSON has no comments",
    ("'", "\N{LEFT DOUBLE QUOTATION MARK}"): 'JSON needs straight double quotes (")',
}


@dataclass(frozen=True)
class ListedCommand:
    """A command of a list, and the step at which a stored run had it canceled."""

    text: str  # JSON
    cancel_step: int | None = None


def read_command_list(path: Path) -> list[ListedCommand]:
    """From an array, from JSON Lines, or from a run's commands.jsonl."""
    text, values, position = read_user_text(path, MAX_LIST_BYTES), [], 0
    if not text.strip():
        raise InputError(f"{path} is empty; write [] for an episode without commands")
    too_many = InputError(f"{path} is too long: the limit is {MAX_LIST_VALUES} objects and lists")
    if text.count("{") + text.count("[") > MAX_LIST_VALUES:
        raise too_many
    decoder = json.JSONDecoder(object_pairs_hook=JsonObject)
    try:
        while (position := _skip_space(text, position)) < len(text):
            value, position = decoder.raw_decode(text, position)
            values.append(value)
            if len(values) > MAX_LIST_VALUES:
                raise too_many
        if len(values) == 1 and isinstance(values[0], list):
            values = values[0]
        if len(values) > MAX_LIST_VALUES:
            raise too_many
        return [_listed(value) for value in values]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: {_describe_mistake(error)}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} holds a value that is nested too deep, or too long") from error


def _describe_mistake(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 200].partition("\n")[0]
    if rest.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(","):
        return f"JSON allows no comma before {rest[0]}"
    for starts, cause in _MISTAKES.items():
        if rest.startswith(starts):
            return cause
    return f"{error.msg.removesuffix(' at')} at {shorten(rest) if rest else 'the end of the line'}"


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _listed(value: object) -> ListedCommand:
    if not isinstance(value, JsonObject):
        return ListedCommand(json.dumps(value))
    text, feedback = value.get("command_json"), value.get("feedback")
    if isinstance(text, str) and isinstance(feedback, dict):
        return ListedCommand(as_it_ran(text, feedback.get("reason", "")), value.get("cancel_step"))
    return ListedCommand(object_to_text((_fold(key), _fold(each)) for key, each in value.pairs))


def _fold(value: Any) -> Any:
    """People write these lists, so letter case and stray spaces are forgiven here."""
    if isinstance(value, JsonObject) and len(value) == len(value.pairs):
        return {_fold(key): each for key, each in value.pairs}
    return value.strip().lower() if isinstance(value, str) else value


def run_commands(
    simulation: Simulation,
    setup: EpisodeSetup,
    commands: Iterable[ListedCommand],
    out: Path,
    on_command: Callable[[CommandRecord], None] = lambda _record: None,
) -> tuple[Episode, Verdict]:
    with judged_episode(simulation, setup, out) as (episode, judge):
        for command in commands:
            record = episode.execute(command.text, command.cancel_step)
            if record.feedback.reason != "done":
                on_command(record)
            if episode.is_over:
                break
        episode.end(EndReason.DONE)
    return episode, judge.verdict
