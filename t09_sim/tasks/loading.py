"""The task of a run: T09 or a user's own, with the variations that apply to any task."""

import importlib.machinery
import importlib.util
import inspect
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from t09_sim.common.errors import InputError, describe_crash, describe_unknown
from t09_sim.scene.entities import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.judging import Judge
from t09_sim.tasks.pick_ball.task import PickBall
from t09_sim.tasks.protocol import MAX_SEED, PICK_BALL, EpisodeSetup, Task
from t09_sim.tasks.scene_checks import find_scene_problems
from t09_sim.tasks.variations import FOR_ANY_TASK, Draws, vary_appearance, vary_cameras

_METHODS = ("scene", "instruction", "rules", "judge")


class LoadedTask:
    """A task as the rest of the program uses it. Its mistakes become errors that say where."""

    def __init__(self, config: Config, variation: Collection[str] = (), spec: str = "") -> None:
        """`spec` is FILE_OR_MODULE:CLASS, or empty for T09."""
        self._config, self.variation = config, tuple(variation)
        if spec and (others := sorted(set(variation) - set(FOR_ANY_TASK))):
            usable = " and ".join(FOR_ANY_TASK)
            raise InputError(
                f"the variation {others[0]} is T09's own; a task of yours takes {usable}"
            )
        self._task = self._load(spec) if spec else PickBall(config, variation)
        self.name = type(self._task).__name__ if spec else PICK_BALL
        self.layouts, self.noun = (
            getattr(self._task, it, getattr(Task, it)) for it in ("layouts", "noun")
        )

    def scene(self, seed: int, layout: int) -> Scene:
        self.check_numbers(seed, layout)
        with self._blaming():
            scene, ranges = self._task.scene(seed, layout), self._config.variations
        if self.name != PICK_BALL and (problem := next(find_scene_problems(scene), None)):
            where = _place_of(self._task.scene)
            raise InputError(f"{where}: at seed {seed}, layout {layout}, {problem}")
        if "appearance" in self.variation:
            scene = vary_appearance(scene, ranges.appearance, Draws("appearance", seed, layout))
        if "camera" in self.variation:
            names = self._config.robot.cameras.mounts
            scene = vary_cameras(scene, names, ranges.camera, Draws("camera", seed, layout))
        return scene

    def instruction(self, scene: Scene) -> str:
        return self._text("instruction", scene)

    def rules(self) -> str:
        return self._text("rules")

    def judge(self, scene: Scene) -> Judge:
        with self._blaming():
            judge = self._task.judge(scene)
        if not _implements(judge, "observe", Judge):
            raise InputError(f"{_place_of(self._task.judge)}: the judge has no method observe")
        return judge

    def check_numbers(self, seed: int, layout: int) -> None:
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed must be from 0 to {MAX_SEED}, not {seed}")
        if not 0 <= layout < len(self.layouts):
            choices = [f"{index} ({name})" for index, name in enumerate(self.layouts)]
            raise InputError(describe_unknown("layout", layout, choices))

    def check_episode(self, seed: int, layout: int) -> None:
        """Raises InputError unless the task can make all that this episode starts with."""
        scene = self.scene(seed, layout)
        self.instruction(scene)
        self.rules()
        self.judge(scene)
        if self.name != PICK_BALL and scene != self.scene(seed, layout):
            where = _place_of(self._task.scene)
            raise InputError(f"{where}: seed {seed} gave two scenes; draw from random.Random(seed)")

    def _text(self, method: str, *arguments: object) -> str:
        with self._blaming():
            text = getattr(self._task, method)(*arguments)
        if not isinstance(text, str) or not text.strip():
            raise InputError(
                f"{_place_of(getattr(self._task, method))}: {method} has to return text"
            )
        return text

    def _load(self, spec: str) -> Task:
        source, name = split_task(spec)
        with self._blaming(f"cannot import {source}: "):
            module = _import(source)
        classes = [key for key, each in vars(module).items() if inspect.isclass(each)]
        if name not in classes:
            own = [key for key in classes if vars(module)[key].__module__ == module.__name__]
            raise InputError(f"{source}: {describe_unknown('class', name, own)}")
        kind = getattr(module, name)
        if missing := [method for method in _METHODS if not _implements(kind, method, Task)]:
            needed = ", ".join(_METHODS)
            raise InputError(
                f"{_place_of(kind)}: {name} has no method {missing[0]}; a task needs {needed}"
            )
        with self._blaming(f"cannot make a {name}() without arguments: "):
            return kind()

    @contextmanager
    def _blaming(self, what: str = "") -> Iterator[None]:
        try:
            with redirect_stdout(sys.stderr):  # standard output can be MCP's
                yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(what + describe_crash(error)) from error


def task_of(setup: EpisodeSetup, spec: str) -> LoadedTask:
    """For an episode from a file or a topic. Code is only ever imported from `spec`, the user's."""
    if setup.task != PICK_BALL and not spec:
        raise InputError(
            f"this run has a task of its user's own; name it again, as FILE:{setup.task}"
        )
    task = LoadedTask(
        setup.config, setup.variation if not spec or setup.task != PICK_BALL else (), spec
    )
    if task.name != setup.task:
        raise InputError(f"this run's task is {setup.task}, not {task.name}")
    return task


def split_task(spec: str) -> tuple[str, str]:
    """The file, as an absolute path, or the module; and the class."""
    source, _, name = (part.strip() for part in spec.rpartition(":"))
    if not source or not name.isidentifier():
        raise InputError(
            f"name a task as FILE_OR_MODULE:CLASS, such as my_task.py:MyTask, not {spec!r}"
        )
    is_file = source.endswith(".py") or "/" in source
    return str(Path(source).expanduser().absolute()) if is_file else source, name


def _import(source: str) -> ModuleType:
    file = Path(source)
    if file.is_absolute() and not file.is_file():
        raise InputError(f"the task's file {file} does not exist")
    sys.path.append(str(file.parent.absolute()))  # its neighbours, or the working folder's modules
    if not file.is_absolute():
        return importlib.import_module(source)
    loader = importlib.machinery.SourceFileLoader(f"t09_task_{file.stem}", source)
    found = importlib.util.spec_from_loader(loader.name, loader)
    assert found
    module = sys.modules[loader.name] = importlib.util.module_from_spec(found)
    loader.exec_module(module)
    return module


def _implements(owner: object, method: str, protocol: type) -> bool:
    """The protocol's own empty method does not count."""
    found = getattr(owner, method, None)
    return callable(found) and getattr(found, "__func__", found) is not getattr(protocol, method)


def _place_of(code: object) -> str:
    try:
        return f"{inspect.getfile(code)}, line {inspect.getsourcelines(code)[1]}"  # type: ignore[arg-type]
    except (OSError, TypeError):
        return "the task"
