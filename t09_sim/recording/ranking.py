"""What counts as the standard task. A run is ranked only if nothing was changed."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from t09_sim.robot.limits import GRIPPER, MOTOR_RATE, NEWER_COMMANDS, TRAJECTORY, UNITREE_INPUTS
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import settings_of
from t09_sim.tasks.protocol import DEFAULT_TASK, EpisodeSetup
from t09_sim.tasks.registry import is_built_in, traits_of

# A changed value is listed under the name of the first of these parts that holds it.
_NAMES = {
    "task.budget": "budget",
    "task.judge": "judge",
    "task.timing.final_duration": "judge",
    "task.timing": "timing",
    "task.gives_map": "map",
    "task": "scene",
    "robot.cameras.depth": "depth",
    "robot.cameras": "cameras",
    "robot.lidar.enabled": "lidar",
    "robot.odometry": "odometry",
    "robot.motors": "motors",
    "robot.disturbed": "disturbances",
    "robot": "robot",
}
# Whoever runs an agent may lose patience early, and that cannot raise its score.
_MAY_BE_SHORTER = ("task.timing.episode_timeout", "task.timing.idle_timeout")


def list_changes(
    config: dict[str, Any],
    mode: str = "lockstep",
    task: str = DEFAULT_TASK,
    *,
    has_budget: bool = False,
) -> list[str]:
    """How a run with this resolved configuration differs from the standard task, sorted.

    A key that `config` lacks is newer than the run, and has its standard value.
    """
    standard = _standard_values(task if is_built_in(task) else DEFAULT_TASK)
    if config.get("robot", {}).get("motors", {}).get("enabled"):  # they need that rate
        standard = standard | {"task.timing.physics_rate": MOTOR_RATE}
    changed = set() if mode == "lockstep" else {mode}
    if mode != "lockstep" and not has_budget:
        changed.add("budget")
    if not is_built_in(task):
        changed.add("task")
    for key, value in flatten(config):
        if value != standard.get(key) and not (key in _MAY_BE_SHORTER and value < standard[key]):
            parts = (name for part, name in _NAMES.items() if f"{key}.".startswith(f"{part}."))
            changed.add(next(parts, key.partition(".")[0]))
    if is_built_in(task) and not traits_of(task).has_rule_book:
        changed -= {"depth", "lidar"}
    return sorted(changed)


def changes_of(setup: EpisodeSetup, control: Collection[str] = ()) -> list[str]:
    """`control` are the ways in which the agent moved the robot."""
    changed = list_changes(
        setup.config.to_dict(), setup.mode, setup.task, has_budget=bool(setup.steps_max)
    )
    if setup.judges_contacts and setup.backend == "isaacsim":  # it misses those with fixed things
        changed.append("contacts")
    return sorted([*changed, *changes_by_control(setup.task, control)])


def changes_by_control(task: str, control: Collection[str]) -> list[str]:
    newer = {*NEWER_COMMANDS, TRAJECTORY, GRIPPER, *UNITREE_INPUTS}
    breaks_rules = traits_of(task).has_rule_book and set(control) & newer
    return ["control"] if breaks_rules else []


def ranking(changed: list[str]) -> dict[str, Any]:
    """The two keys by which every result says whether it is ranked."""
    return {"ranked": not changed, "changed": sorted(set(changed))}


@cache
def _standard_values(task: str) -> dict[str, Any]:
    return dict(flatten(Config.from_dict(own=settings_of(task)).to_dict()))


def flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
