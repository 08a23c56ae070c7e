"""The task of a run: a built-in one or a user's own, with the variations that apply to any task.

Every route gets its scene and its judge from here, each time from a new instance of the task that
is asked the same things in the same order. So it does not matter which process asks.
"""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.own_code import hash_files
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.judging import Judge
from t09_sim.tasks.may_vary import MayVary, Varier
from t09_sim.tasks.protocol import (
    DEFAULT_TASK,
    MAX_SEED,
    EpisodeSetup,
    Task,
    declared,
    own_settings,
)
from t09_sim.tasks.registry import built_in_task, is_built_in
from t09_sim.tasks.scene_checks import find_scene_problems, find_start_problems
from t09_sim.tasks.user_code import import_task, place_of, running_user_code
from t09_sim.tasks.user_judge import UserJudge
from t09_sim.tasks.variations import VARIATIONS, Draws, vary_appearance, vary_cameras


@dataclass(frozen=True)
class Drawn:
    """What a seed and layout give, and the instance of the task that gave it."""

    task: Task
    scene: Scene  # as the task made it, with its own types in `facts`
    instruction: str
    has_noted: bool  # whether the task has kept something on itself for this scene


class LoadedTask:
    """A task as the rest of the program uses it. Its mistakes become errors that say where."""

    def __init__(self, config: Config, variation: Collection[str] = (), spec: str = "") -> None:
        """`spec` is a built-in task's name, FILE_OR_MODULE:CLASS, or empty for the default."""
        self.config, self.variation, self.spec = config, tuple(variation), spec
        self.is_users = not is_built_in(spec)
        self.files: dict[str, Path] = {}
        self._construct: Callable[[], Task]
        kind: type[Task] | None
        if self.is_users:
            kind, self.files = import_task(spec)
            self.name, self._construct = kind.__name__, kind
        else:
            self.name = spec or DEFAULT_TASK
            entry = built_in_task(self.name)
            self._construct = partial(entry.make, config, variation, entry.traits.judge_rule)
            kind = entry.task_class
        self.code = hash_files(self.files)
        self._may_vary = declared(kind, "may_vary", MayVary)
        self.variations = (self._may_vary or MayVary()).variations if kind else VARIATIONS
        self.variation = self._narrow(self.variation)
        self._task = self._new_instance()
        self.layouts = getattr(self._task, "layouts", Task.layouts)
        self.noun = getattr(self._task, "noun", Task.noun)
        self.goal_noun = getattr(self._task, "goal_noun", Task.goal_noun)
        self.has_usual_grasp = getattr(self._task, "has_usual_grasp", True)
        self.has_solver = not self.is_users or callable(getattr(self._task, "solve", None))

    def draw(self, seed: int, layout: int) -> Drawn:
        self.check_numbers(seed, layout)
        task = self._new_instance()
        before = dict(getattr(task, "__dict__", {}))
        with running_user_code():
            scene = task.scene(seed, layout)
        if self.is_users and (problem := next(find_scene_problems(scene), None)):
            raise InputError(f"{self.place('scene')}: at seed {seed}, layout {layout}, {problem}")
        scene = self._vary(scene, seed, layout)
        instruction = self._ask_for_text(task, "instruction", scene)
        if self._may_vary and "language" in self.variation:
            with running_user_code(f"{self.name}.may_vary has a wording that cannot be filled: "):
                instruction = Varier(self._may_vary, self.config, seed, layout).reword(scene)
        after = getattr(task, "__dict__", {})
        has_noted = any(name not in before or before[name] is not after[name] for name in after)
        return Drawn(task, scene, instruction, has_noted)

    def scene(self, seed: int, layout: int) -> Scene:
        return self.draw(seed, layout).scene

    def rules(self) -> str:
        return self._ask_for_text(self._task, "rules")

    def hints(self) -> str:
        """For the robot's manual; nothing unless the task has some."""
        has_hints = callable(getattr(self._task, "hints", None))
        return self._ask_for_text(self._task, "hints") if has_hints else ""

    def judge(self, setup: EpisodeSetup) -> Judge:
        """A new one, for that episode."""
        if not self.is_users:
            return self._task.judge(setup.scene)
        drawn = self.draw(setup.seed, setup.layout)
        if scene_sha256(drawn.scene) != scene_sha256(setup.scene):
            drawn = self._fit_to_stored_scene(drawn, setup)
        return self.judge_of(drawn)

    def judge_of(self, drawn: Drawn) -> Judge:
        if not self.is_users:
            return drawn.task.judge(drawn.scene)
        with running_user_code():
            return UserJudge(drawn.task.judge(drawn.scene), self.place("judge"))

    def files_to_travel(self) -> dict[str, Path]:
        """Its code, and the models in its folder that its scenes have used so far."""
        if not self.files:
            return {}
        from t09_sim.scene.model_files.loading import list_loaded_files  # slow to import

        folder = next(iter(self.files.values())).parent.resolve()
        models = (file.resolve() for file in list_loaded_files())
        near = {str(it.relative_to(folder)): it for it in models if it.is_relative_to(folder)}
        return self.files | near

    def place(self, method: str) -> str:
        """The file and line of one of the task's methods."""
        return place_of(getattr(self._task, method))

    def check_numbers(self, seed: int, layout: int) -> None:
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed must be from 0 to {MAX_SEED}, not {seed}")
        if not 0 <= layout < len(self.layouts):
            choices = [f"{index} ({name})" for index, name in enumerate(self.layouts)]
            task = "" if self.name == DEFAULT_TASK else f"{self.name}: "
            raise InputError(task + describe_unknown("layout", layout, choices))

    def check_episode(self, seed: int, layout: int) -> Scene:
        """Raises InputError unless the task can make all that this episode starts with."""
        drawn = self.draw(seed, layout)
        self.rules()
        self.hints()
        if not self.is_users:
            return drawn.scene
        digest, where = scene_sha256(drawn.scene), self.place("scene")
        if problem := next(find_start_problems(drawn.scene), None):
            raise InputError(f"{where}: at seed {seed}, layout {layout}, {problem}")
        self.judge_of(drawn)
        again = self.draw(seed, layout)
        if scene_sha256(again.scene) != digest:
            raise InputError(f"{where}: seed {seed} gave two scenes; draw from random.Random(seed)")
        return again.scene

    def _new_instance(self) -> Task:
        with running_user_code(f"cannot make a {self.name}() without arguments: "):
            task = self._construct()
            if self._may_vary:
                task.variation = self.variation
            return task

    def _narrow(self, variation: tuple[str, ...]) -> tuple[str, ...]:
        """`all` means all that the task allows."""
        if set(variation) == set(VARIATIONS):
            return self.variations
        if others := sorted(set(variation) - set(self.variations)):
            usable = f"{', '.join(self.variations[:-1])} and {self.variations[-1]}"
            cure = f"; for {others[0]}, add that to its may_vary" if self.is_users else ""
            raise InputError(f"{self.name} takes the variations {usable}{cure}")
        return variation

    def _vary(self, scene: Scene, seed: int, layout: int) -> Scene:
        ranges = self.config.variations
        if self._may_vary:
            try:
                scene = Varier(self._may_vary, self.config, seed, layout).vary(
                    scene, self.variation
                )
            except InputError as error:
                raise InputError(f"{self.place('scene')}: at seed {seed}, {error}") from error
        if "appearance" in self.variation:
            scene = vary_appearance(scene, ranges.appearance, Draws("appearance", seed, layout))
        if "camera" in self.variation:
            names = self.config.robot.cameras.mounts
            scene = vary_cameras(scene, names, ranges.camera, Draws("camera", seed, layout))
        return scene

    def _ask_for_text(self, task: Task, method: str, *arguments: object) -> str:
        with running_user_code():
            text = getattr(task, method)(*arguments)
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"{self.place(method)}: {method} has to return text")
        return text

    def _fit_to_stored_scene(self, drawn: Drawn, setup: EpisodeSetup) -> Drawn:
        """For an episode whose scene the task no longer makes."""
        if drawn.has_noted:
            raise InputError(
                f"{self.place('scene')}: seed {setup.seed} now gives another scene than this "
                "episode had, so what the task keeps on self would not fit it"
            )
        facts = drawn.scene.facts
        if json.loads(json.dumps(facts)) != setup.scene.facts:
            facts = setup.scene.facts
        return replace(drawn, scene=replace(setup.scene, facts=facts))


def task_of(setup: EpisodeSetup, spec: str) -> LoadedTask:
    """For an episode from a file or a topic. Code is only ever imported from `spec`, the user's."""
    if is_built_in(setup.task):
        variation = setup.variation if is_built_in(spec) else ()
        task = LoadedTask(setup.config, variation, spec or setup.task)
    elif spec:
        task = LoadedTask(setup.config, setup.variation, spec)
    else:
        raise InputError(
            f"this run has a task of its user's own; name it again, as FILE:{setup.task}"
        )
    if task.name != setup.task:
        raise InputError(f"this run's task is {setup.task}, not {task.name}")
    return task


def settings_of(spec: str) -> dict[str, Any]:
    """What that task changes in the configuration."""
    if is_built_in(spec):
        return own_settings(built_in_task(spec or DEFAULT_TASK).task_class)
    return own_settings(import_task(spec)[0])
