"""The built-in tasks, by name. All that is outside this package reaches them through here."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from t09_sim.common.geometry import Pixels, Pose
from t09_sim.robot.cameras import Camera
from t09_sim.scene.state import SceneState
from t09_sim.tasks.config import Config
from t09_sim.tasks.protocol import DEFAULT_TASK, EpisodeSetup, Task
from t09_sim.tasks.traits import Traits

# Each is a module of `household`, with a class of that name in camel case.
_HOUSEHOLD_TASKS = (
    *("press_button", "go_to_place", "place_object", "stack_blocks", "fetch_from_shelf"),
    *("tidy_up", "carry_box", "push_cart", "open_door", "store_in_drawer", "serve_drink"),
)
BUILT_IN_TASKS = (DEFAULT_TASK, *_HOUSEHOLD_TASKS)
StartCheck = Callable[[EpisodeSetup, SceneState, Camera, Pose, Pixels], Iterator[tuple[str, bool]]]


@dataclass(frozen=True, kw_only=True)
class BuiltInTask:
    """An entry of the registry."""

    summary: str
    make: Callable[[Config, Collection[str], int], Task]  # with a variation and a judge rule
    traits: Traits
    task_class: type[Task] | None = None  # of one that is written as a user's is
    check_start: StartCheck | None = (
        None  # for `t09 check`, with the head camera, its pose and its image
    )


@cache
def built_in_task(name: str) -> BuiltInTask:
    if name not in _HOUSEHOLD_TASKS:
        task: BuiltInTask = import_module(f"{__package__}.{name}.entry").TASK
        return task
    module = import_module(f"{__package__}.household.{name}")
    kind = getattr(module, name.title().replace("_", ""))
    return BuiltInTask(
        summary=kind.__doc__.removesuffix("."),
        make=lambda _config, _variation, _rule: kind(),
        traits=Traits(judge_rule=1),
        task_class=kind,
    )


def is_built_in(task: str) -> bool:
    """For the option `task`, or a task's name in a result."""
    return task in ("", *BUILT_IN_TASKS)


def traits_of(name: str) -> Traits:
    return built_in_task(name).traits if name in BUILT_IN_TASKS else Traits()
