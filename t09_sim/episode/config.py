"""The whole configuration: the package's defaults, with a user's file on top."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_user_text
from t09_sim.common.settings import known_keys
from t09_sim.robot.config import RobotConfig
from t09_sim.task.config import BudgetLimits, TaskConfig


@dataclass(frozen=True)
class Config:
    task: TaskConfig
    robot: RobotConfig

    @classmethod
    def from_dict(cls, changes: object = None) -> "Config":
        sections = known_keys(
            {} if changes is None else changes, {"task": 0, "robot": 0}, "top level"
        )
        return cls(
            TaskConfig.from_defaults("task", sections.get("task")),
            RobotConfig.from_defaults("robot", sections.get("robot")),
        )

    @classmethod
    def load(cls, path: str | Path = "") -> "Config":
        if not path:
            return cls.from_dict()
        text = read_user_text(Path(path))
        try:
            return cls.from_dict(yaml.load(text, _StrictLoader))
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def to_dict(self) -> dict[str, Any]:
        return {
            "task": self.task.model_dump(mode="json"),
            "robot": self.robot.model_dump(mode="json"),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def with_budget_scale(self, scale: float) -> "Config":
        commands, steps = self.task.budget.commands * scale, self.task.budget.steps * scale
        if not 0.5 < min(commands, steps) <= max(commands, steps) < 1e9:
            raise InputError(f"a scale of {scale:g} leaves no usable budget; 1 is the normal one")
        budget = BudgetLimits(commands=round(commands), steps=round(steps))
        return replace(self, task=self.task.model_copy(update={"budget": budget}))


class _StrictLoader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and drop the first in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise InputError(f"line {key.start_mark.line + 1}: {key.value} is given twice")
        return super().construct_mapping(node, deep)
