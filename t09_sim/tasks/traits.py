"""What the readers of a stored run know of its task, without running the task's code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from t09_sim.scene.scene import Scene

Row = dict[str, Any]


def own_name(scene: Scene, name: str) -> str:
    return scene[name].contact_name.replace("_", " ")


def own_words(_scene: Scene, milestone: str) -> str:
    return milestone.replace("_", " ")


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The defaults are those of a user's task."""

    name_thing: Callable[[Scene, str], str] = own_name  # what people call an entity
    name_milestone: Callable[[Scene, str], str] = own_words
    failures: Mapping[str, str] = field(default_factory=dict)  # what each class means
    strict: str = "the successes that the task's judge calls clean"
    moves_only_subject: bool = False  # so that picking up anything else is a mistake

    has_rule_book: bool = False  # so that only its own sensors and ways to move are ranked
    judge_rule: int = 2  # the version of its judge, as results name it
    judge_rules: Mapping[int, str] = field(default_factory=dict)  # what each version asks
    # The verdict from protocol, states and rule, worked out without the judge's code.
    audit: Callable[[Row, list[Row], int], Row] | None = None
