"""The built-in tasks, by name. All that is outside this package reaches them through here."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from importlib import import_module

from t09_sim.common.geometry import Pixels, Pose
from t09_sim.robot.cameras import Camera
from t09_sim.scene.state import SceneState
from t09_sim.tasks.config import Config
from t09_sim.tasks.protocol import DEFAULT_TASK, EpisodeSetup, Task
from t09_sim.tasks.traits import Traits

BUILT_IN_TASKS = (DEFAULT_TASK,)  # each is a package here, whose module `entry` has `TASK`
StartCheck = Callable[[EpisodeSetup, SceneState, Camera, Pose, Pixels], Iterator[tuple[str, bool]]]


@dataclass(frozen=True, kw_only=True)
class BuiltInTask:
    """An entry of the registry."""

    summary: str
    make: Callable[[Config, Collection[str], int], Task]  # with a variation and a judge rule
    traits: Traits
    check_start: StartCheck  # for `t09 check`, with the head camera, its pose and its image


def built_in_task(name: str) -> BuiltInTask:
    task: BuiltInTask = import_module(f"{__package__}.{name}.entry").TASK
    return task


def is_built_in(task: str) -> bool:
    """For the option `task`, or a task's name in a result."""
    return task in ("", *BUILT_IN_TASKS)


def traits_of(name: str) -> Traits:
    return built_in_task(name).traits if name in BUILT_IN_TASKS else Traits()
