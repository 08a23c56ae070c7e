"""What an agent has spent of its budget."""

import math

from t09_sim.control import commands
from t09_sim.robot.reports import Budget
from t09_sim.robot.requests import RejectedError
from t09_sim.tasks.protocol import EpisodeSetup

_UNBUDGETED_STEPS = 2**30


class Spending:
    """Of one episode, in which a maximum of 0 is no limit."""

    def __init__(self, setup: EpisodeSetup) -> None:
        self.commands = self.steps = 0
        self._most_commands, self._most_steps = setup.commands_max, setup.steps_max
        self._step_time = 1 / setup.config.task.timing.action_rate

    def as_budget(self) -> Budget:
        return Budget(self.commands, self._most_commands, self.steps, self._most_steps)

    def require_room(self, *, is_counted: bool) -> None:
        """For a request that has just been counted, or that costs only steps."""
        if is_counted and 0 < self._most_commands < self.commands:
            raise RejectedError("budget", f"all {self._most_commands} commands are used up")
        if self.steps_left <= 0:
            raise RejectedError("budget", f"all {self._most_steps} action steps are used up")

    @property
    def steps_left(self) -> int:
        return self._most_steps - self.steps if self._most_steps else _UNBUDGETED_STEPS

    def allow_steps(self, command: commands.Command, notes: list[str]) -> int:
        """The command's duration, or as much of it as is left, with a note."""
        wanted = getattr(command, "duration", 0) / self._step_time
        if isinstance(command, commands.Step):
            wanted = len(command.setpoints)
        if isinstance(command, commands.GoTo):  # it takes as long as it needs
            return self.steps_left
        if wanted >= self.steps_left + 0.5:
            notes.append(f"duration cut to the {self.steps_left} steps left")
            return self.steps_left
        return math.floor(wanted + 0.5)
