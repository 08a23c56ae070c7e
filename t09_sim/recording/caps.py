"""Limits on what commands that take no step may store: an agent can send them without end."""

from typing import Any

from t09_sim.common.console import say
from t09_sim.robot.reports import CommandRecord

MOST_KEYFRAMES = 20
MOST_ROWS = 100
MOST_CHARACTERS = 200_000


class IdleCommandCaps:
    """Decides which commands get a row and a key frame, and counts those that do not.

    A command within the budget always gets its row, so the rows still repeat the episode.
    """

    def __init__(self, commands_max: int) -> None:
        self._commands_max = commands_max
        self._pictured = {0}
        self._keyframes = self._rows = self._characters = 0
        self._left_out = {"keyframes": 0, "commands": 0, "counted_commands": 0}

    def admit(self, record: CommandRecord) -> bool:
        """Whether the command gets a row. Call it once for each command, in order."""
        if record.feedback.steps:
            self._pictured.add(record.index)
            return True
        if record.index and self._keyframes < MOST_KEYFRAMES:
            self._keyframes += 1
            self._pictured.add(record.index)
        elif record.index:
            self._leave_out("keyframes", "key frames")
        if 0 < record.index <= self._commands_max:
            return True
        characters = self._characters + len(record.command_json)
        if self._rows < MOST_ROWS and characters <= MOST_CHARACTERS:
            self._rows, self._characters = self._rows + 1, characters
            return True
        self._leave_out("commands", "rows in commands.jsonl")
        if record.index:
            self._left_out["counted_commands"] += 1
        return False

    def wants_keyframe(self, command_index: int) -> bool:
        return command_index in self._pictured

    def events(self, step: int) -> list[dict[str, Any]]:
        """For `events.json`: nothing, unless something was left out."""
        event = {"step": step, "event": "capped", "left_out": self._left_out}
        return [event] if any(self._left_out.values()) else []

    def _leave_out(self, key: str, what: str) -> None:
        if not self._left_out[key]:
            say(
                f"The {what} of commands that take no step are capped; events.json counts the rest."
            )
        self._left_out[key] += 1
