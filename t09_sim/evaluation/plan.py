"""Which episodes an evaluation consists of."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from t09_sim.common.errors import InputError, describe_unknown, shorten
from t09_sim.common.settings import Count, NonNegative
from t09_sim.env.option_base import Text
from t09_sim.env.options import RunOptions, SimOptions
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.registry import BUILT_IN_TASKS
from t09_sim.tasks.variations import name_condition, parse_variation

_MOST_EPISODES = 100_000
_RANGE = re.compile(r"(\d{1,19})(?:\s*(?:-|\N{EN DASH}|\.\.)\s*(\d{1,19}))?", re.ASCII)


def _suite(value: object) -> str:
    """The names, in the order of the registry."""
    names = [name.replace("-", "_") for name in _split(str(value).lower())]
    if str(value).lower() in ("", "false", "0"):
        return ""
    if names in (["true"], ["all"], ["1"]):
        return ",".join(BUILT_IN_TASKS)
    for name in names:
        if name not in BUILT_IN_TASKS:
            raise InputError(describe_unknown("task", name, BUILT_IN_TASKS))
    return ",".join(name for name in BUILT_IN_TASKS if name in names)


class EvalOptions(RunOptions):
    """The options of an evaluation."""

    seeds: Text = Field("0-19", description="the seeds to run, such as 0-4,7")
    layouts: Text = Field("", description="the layouts to run; by default all of the task's")
    suite: Annotated[str, BeforeValidator(_suite)] = Field(
        "",
        description="run all built-in tasks, or those that are listed, such as tidy_up,open_door",
        json_schema_extra={"is_switch": True, "metavar": "TASK,TASK"},
    )
    sweep: bool = Field(
        False, description="run the same seeds with no variation, with each alone, and with all"
    )
    bias: Text = Field(
        "0", description="make the scripted agent grasp so many metres off, such as 0,0.025"
    )
    repeats: Count = Field(1, description="how often to run each episode")
    workers: int = Field(
        0,
        ge=0,
        description="episodes to run at a time; by default one for each core with a built-in agent "
        "or on Ray, and one otherwise, or in real time, on a GPU or while watched",
    )
    ray: Text = Field("", description="the address of a Ray cluster to run on")
    gpus: NonNegative = Field(0.0, description="how many GPUs to ask Ray for, for each episode")
    resume: bool = Field(False, description="go on with an evaluation that was stopped")
    video: bool = Field(False, description="render each episode's video")


@dataclass(frozen=True)
class PlannedEpisode:
    """One episode of an evaluation, and its folder."""

    folder: str  # relative to the evaluation's
    seed: int
    layout: int
    bias: float
    condition: str = ""  # in a sweep
    task: str = ""  # in a suite

    def sim_options(self, options: RunOptions, out: Path) -> SimOptions:
        shared = {name: getattr(options, name) for name in RunOptions.model_fields}
        own = {"seed": self.seed, "layout": self.layout, "bias": self.bias, "out": str(out)}
        own["has_budget"] = options.mode == "realtime"
        own["variation"] = self.condition or options.variation
        if self.task:  # each takes those of the variations that it has
            offered = LoadedTask(Config.from_dict(), (), self.task).variations
            wanted = parse_variation(options.variation)
            own |= {"task": self.task, "variation": ",".join(it for it in offered if it in wanted)}
        return SimOptions.parse(shared | own)


def parse_numbers(text: str, what: str) -> list[int]:
    """Such as "0-4, 7". Ranges include both ends."""
    numbers: list[int] = []
    for part in _split(text):
        match = _RANGE.fullmatch(part)
        if not match:
            raise InputError(
                f"{what}: {shorten(part)} is neither a number from 0 up nor a range; write "
                "them as in 0-4,7"
            )
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise InputError(f"{what}: the range {part} runs backwards; write {last}-{first}")
        if len(numbers) + last - first >= _MOST_EPISODES:
            raise InputError(f"{what}: more than {_MOST_EPISODES} of them")
        numbers += range(first, last + 1)
    return _without_repeats(numbers, what)


def parse_biases(text: str) -> list[float]:
    try:
        biases = [float(part) + 0.0 for part in _split(text)]
    except ValueError:
        biases = [math.nan]
    if not all(abs(bias) < 1 for bias in biases):
        raise InputError(f"bias: {shorten(text)} is not a list of metres below 1, such as 0,0.025")
    return _without_repeats(biases, "bias")


def plan_episodes(options: EvalOptions) -> list[PlannedEpisode]:
    if not options.suite:
        return _plan_task(options)
    if options.task or options.sweep or any(parse_biases(options.bias)):
        raise InputError("--suite names its own tasks, and takes no --task, --sweep or --bias")
    plan = []
    for name in options.suite.split(","):
        episodes = _plan_task(options.model_copy(update={"task": name}))
        plan += [replace(it, folder=f"{name}/{it.folder}", task=name) for it in episodes]
        if len(plan) > _MOST_EPISODES:
            raise InputError(f"that is more than {_MOST_EPISODES} episodes")
    # Tasks take turns, so that any part of the evaluation has them all.
    seeds = {seed: place for place, seed in enumerate(parse_numbers(options.seeds, "seeds"))}
    return sorted(plan, key=lambda episode: seeds[episode.seed])


def _plan_task(options: EvalOptions) -> list[PlannedEpisode]:
    seeds = parse_numbers(options.seeds, "seeds")
    task = LoadedTask(Config.from_dict(), (), options.task)
    layouts = parse_numbers(options.layouts or f"0-{len(task.layouts) - 1}", "layouts")
    biases, repeats = parse_biases(options.bias), range(1, options.repeats + 1)
    if any(biases) and options.agent != "scripted":
        raise InputError("only the scripted agent takes a bias")
    if options.sweep and (options.variation or len(biases) > 1):
        raise InputError("--sweep runs each variation, so it takes no variation or biases")
    conditions = (
        ("none", *task.variations, name_condition(task.variations)) if options.sweep else ("",)
    )
    if len(conditions) * len(seeds) * len(layouts) * len(biases) * len(repeats) > _MOST_EPISODES:
        raise InputError(f"that is more than {_MOST_EPISODES} episodes")
    plan = []
    # A sweep takes its conditions in turn, so that any part of it compares like with like.
    for bias, repeat, seed, layout, condition in product(
        biases, repeats, seeds, layouts, conditions
    ):
        folders = [condition] if options.sweep else []
        if len(biases) > 1:
            folders.append(f"bias_{bias}")
        if len(repeats) > 1:
            folders.append(f"repeat_{repeat}")
        folder = "/".join([*folders, f"s{seed}_l{layout}"])
        plan.append(PlannedEpisode(folder, seed, layout, bias, condition))
    return plan


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.strip().strip("[]").removesuffix(",").split(",")]


def _without_repeats[T](values: list[T], what: str) -> list[T]:
    value, count = Counter(values).most_common(1)[0]
    if count > 1:
        raise InputError(f"{what}: {value} is given twice; use repeats to run an episode again")
    return values
