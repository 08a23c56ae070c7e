"""Which command ran when, and what it told the hands."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress

from t09_sim.control import commands
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.reports import CommandRecord
from t09_sim.robot.requests import RejectedError, as_it_ran, parse_object
from t09_sim.robot.setpoints import CLOSURE


class CommandTimes:
    """A command's steps are those after its start, up to and with its end."""

    def __init__(self, records: Sequence[CommandRecord]) -> None:
        self._moving = [record for record in records if record.feedback.steps]
        self._ends = [record.end_step for record in self._moving]

    def at(self, step: int) -> CommandRecord | None:
        """The command that led to this step's state."""
        index = bisect_left(self._ends, step)
        if index < len(self._moving) and self._moving[index].start_step < step:
            return self._moving[index]
        return None

    def closures(
        self, side: str, last_step: int, config: RobotConfig
    ) -> Iterator[tuple[int, float]]:
        """Each step at which that hand was given a closure, and that closure; the latest first."""
        begun = [record for record in self._moving if record.start_step < last_step]
        for record in reversed(begun):
            with suppress(RejectedError):  # an earlier release took it
                fields = parse_object(as_it_ran(record.command_json, record.feedback.reason))
                command, _ = commands.check_command(fields, config)
                if isinstance(command, commands.Hand) and command.side == side:
                    yield record.start_step + 1, command.close
                elif isinstance(command, commands.Step):
                    for step in range(min(record.end_step, last_step), record.start_step, -1):
                        yield step, command.setpoints[step - record.start_step - 1][CLOSURE[side]]
