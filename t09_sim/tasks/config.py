"""The whole configuration: the package's defaults, with a user's file on top."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.common.plausibility import FROM_A_USER
from t09_sim.common.settings import Settings, known_keys
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.config_checks import find_robot_doubts, find_robot_problems
from t09_sim.robot.limits import MOTOR_RATE
from t09_sim.tasks.task_checks import find_task_doubts, find_task_problems
from t09_sim.tasks.task_config import BudgetLimits, TaskConfig
from t09_sim.tasks.variations import VariationRanges

_warn_once = cache(say)


@dataclass(frozen=True)
class Config:
    """Every value of a run's task, robot and variations."""

    task: TaskConfig
    robot: RobotConfig
    variations: VariationRanges

    @classmethod
    def from_dict(
        cls, changes: object = None, context: str = "", own: Mapping[str, Any] | None = None
    ) -> "Config":
        """Without a `context` it checks no sense, so that whatever a run has stored opens."""
        sections = known_keys(
            {} if changes is None else changes,
            {"task": 0, "robot": 0, "variations": 0},
            "top level",
        )
        own = own or {}
        return cls(
            TaskConfig.resolve(sections.get("task"), context, own.get("task")),
            RobotConfig.from_defaults("robot", sections.get("robot"), context, own.get("robot")),
            VariationRanges.from_defaults("variations", sections.get("variations")),
        )

    @classmethod
    def load(cls, path: str | Path = "", own: Mapping[str, Any] | None = None) -> "Config":
        """A user's file, which has to make sense as a whole. It overrules a task's `own` values."""
        if not path:
            return cls.from_dict(own=own)
        from t09_sim.common.user_yaml import read_yaml  # slow to import, and rarely needed

        return cls.checked(read_yaml(Path(path)), str(path), own)

    @classmethod
    def checked(cls, changes: object, path: str, own: Mapping[str, Any] | None = None) -> "Config":
        """The same from its contents. Messages begin with `path`."""
        try:
            config = cls.from_dict(changes, FROM_A_USER, own)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        problems = chain(
            find_task_problems(config.task),
            find_robot_problems(config.robot),
        )
        if problem := next(problems, None):
            raise InputError(f"{path}: {problem}")
        for doubt in chain(find_task_doubts(config.task), find_robot_doubts(config.robot)):
            _warn_once(f"Warning: {path}: {doubt}")
        return config

    def to_dict(self) -> dict[str, Any]:
        return {name: part.model_dump(mode="json") for name, part in vars(self).items()}

    def with_value(self, key: str, value: object) -> "Config":
        """`key` is a path, such as "robot.cameras.depth". The value is not checked."""
        section, *names = key.split(".")
        return replace(self, **{section: _with_value(getattr(self, section), names, value)})

    def with_motors(self) -> "Config":
        """So that a program can command them itself. Each of their ticks needs a physics step."""
        rate = math.ceil(self.task.timing.physics_rate / MOTOR_RATE) * MOTOR_RATE
        changed = self.with_value("task.timing.physics_rate", rate)
        return changed.with_value("robot.motors.enabled", True)

    def with_budget_scale(self, scale: float) -> "Config":
        commands, steps = self.task.budget.commands * scale, self.task.budget.steps * scale
        if not 0.5 < min(commands, steps) <= max(commands, steps) < 1e9:
            raise InputError(f"a scale of {scale:g} leaves no usable budget; 1 is the normal one")
        budget = BudgetLimits(commands=round(commands), steps=round(steps))
        return self.with_value("task.budget", budget)


def _with_value(settings: Settings, names: list[str], value: object) -> Any:
    name, *below = names
    if below:
        value = _with_value(getattr(settings, name), below, value)
    return settings.model_copy(update={name: value})
