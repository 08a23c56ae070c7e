"""The whole configuration: the package's defaults, with a user's file on top."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.common.plausibility import FROM_A_USER, sensible
from t09_sim.common.settings import Number, Positive, Settings, known_keys
from t09_sim.robot.config import Angle, RobotConfig
from t09_sim.robot.config_checks import find_robot_doubts, find_robot_problems
from t09_sim.tasks.task_checks import find_task_doubts, find_task_problems
from t09_sim.tasks.task_config import BudgetLimits, TaskConfig
from t09_sim.tasks.variations import VariationRanges

_warn_once = cache(say)
InHand = Annotated[Number, sensible(-0.3, 0.3, "m", "for a spot in the hand")]
InReach = Annotated[Number, sensible(-1, 1, "m", "for a hand to reach it")]


class Grasp(Settings):
    """A grasp that works, for the right hand."""

    ball_in_palm: tuple[InHand, InHand, InHand]
    palm_rpy: tuple[Angle, Angle, Angle]
    empty_closure: Annotated[Positive, sensible(0, 1, "", "like any closure")]
    ball_from_pelvis: tuple[InReach, InReach]
    goal_from_pelvis: tuple[InReach, InReach]


class RobotSettings(RobotConfig):
    """The contents of `config/robot.yaml`: the robot's own values, and the manual's grasp."""

    grasp: Grasp


@dataclass(frozen=True)
class Config:
    """Every value of a run's task, robot and variations."""

    task: TaskConfig
    robot: RobotSettings
    variations: VariationRanges

    @classmethod
    def from_dict(cls, changes: object = None, context: str = "") -> "Config":
        """Without a `context` it checks no sense, so that whatever a run has stored opens."""
        sections = known_keys(
            {} if changes is None else changes,
            {"task": 0, "robot": 0, "variations": 0},
            "top level",
        )
        return cls(
            TaskConfig.resolve(sections.get("task"), context),
            RobotSettings.from_defaults("robot", sections.get("robot"), context),
            VariationRanges.from_defaults("variations", sections.get("variations")),
        )

    @classmethod
    def load(cls, path: str | Path = "", budget: Mapping[str, int] | None = None) -> "Config":
        """A user's file, which has to make sense as a whole. It can overrule a task's `budget`."""
        if not path:
            return cls.from_dict({"task": {"budget": budget}} if budget else None)
        from t09_sim.common.user_yaml import read_yaml  # slow to import, and rarely needed

        changes: Any = read_yaml(Path(path))
        config = cls.checked(changes, str(path))
        if not budget:
            return config
        in_file = ((changes or {}).get("task") or {}).get("budget") or {}
        overruled = config.task.budget.model_dump(include=set(in_file))
        return config._with_budget(BudgetLimits(**{**budget, **overruled}))

    @classmethod
    def checked(cls, changes: object, path: str) -> "Config":
        """The same from its contents. Messages begin with `path`."""
        try:
            config = cls.from_dict(changes, FROM_A_USER)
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

    def with_budget_scale(self, scale: float) -> "Config":
        commands, steps = self.task.budget.commands * scale, self.task.budget.steps * scale
        if not 0.5 < min(commands, steps) <= max(commands, steps) < 1e9:
            raise InputError(f"a scale of {scale:g} leaves no usable budget; 1 is the normal one")
        return self._with_budget(BudgetLimits(commands=round(commands), steps=round(steps)))

    def _with_budget(self, budget: BudgetLimits) -> "Config":
        return replace(self, task=self.task.model_copy(update={"budget": budget}))
