"""Imports a user's task, and turns the mistakes in it into errors that say where they are."""

import importlib.machinery
import importlib.util
import inspect
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from t09_sim.common.errors import InputError, describe_crash, describe_unknown
from t09_sim.common.files import sha256_of
from t09_sim.common.own_code import find_own_files, is_library
from t09_sim.tasks.protocol import Task
from t09_sim.tasks.registry import BUILT_IN_TASKS

_METHODS = ("scene", "instruction", "rules", "judge")
_ONE_AT_A_TIME = threading.RLock()  # or threads could leave standard output redirected
_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml")
_imported: dict[Path, str] = {}  # the hash of each file of a task, as this process imported it


def split_task(spec: str) -> tuple[str, str]:
    """The file, as an absolute path, or the module; and the class."""
    source, _, name = (part.strip() for part in spec.rpartition(":"))
    if not source or not name.isidentifier():
        raise InputError(
            f"{describe_unknown('task', spec, BUILT_IN_TASKS)}, or name your own as "
            "FILE_OR_MODULE:CLASS, such as my_task.py:MyTask"
        )
    is_file = source.endswith(".py") or "/" in source
    return str(Path(source).expanduser().absolute()) if is_file else source, name


def import_task(spec: str) -> tuple[type[Task], dict[str, Path]]:
    """Its class, as its files are now, and those files by their names."""
    source, name = split_task(spec)
    with running_user_code(f"cannot import {source}: "):
        _forget_edited_modules()
        module = _import(source)
        files = _find_files(module, "" if Path(source).is_absolute() else source)
        _imported.update({file.absolute(): sha256_of(file) for file in files.values()})
    classes = [key for key, each in vars(module).items() if inspect.isclass(each)]
    if name not in classes:
        own = [key for key in classes if vars(module)[key].__module__ == module.__name__]
        raise InputError(f"{source}: {describe_unknown('class', name, own)}")
    kind = getattr(module, name)
    if kind.__name__ in BUILT_IN_TASKS:
        raise InputError(f"{place_of(kind)}: {name} is a built-in task's name; choose another")
    missing = [method for method in _METHODS if not implements(kind, method, Task)]
    if missing:
        needed = ", ".join(_METHODS)
        raise InputError(
            f"{place_of(kind)}: {name} has no method {missing[0]}; a task needs {needed}"
        )
    return kind, files


@contextmanager
def running_user_code(what: str = "") -> Iterator[None]:
    """An exception becomes an InputError that begins with `what`."""
    try:
        with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):  # standard output can be MCP's
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(what + describe_crash(error)) from error


def implements(owner: object, method: str, protocol: type) -> bool:
    """The protocol's own empty method does not count."""
    found = getattr(owner, method, None)
    return callable(found) and getattr(found, "__func__", found) is not getattr(protocol, method)


def place_of(code: object) -> str:
    try:
        return f"{inspect.getfile(code)}, line {inspect.getsourcelines(code)[1]}"  # type: ignore[arg-type]
    except (OSError, TypeError):
        return "the task"


def _forget_edited_modules() -> None:
    """Or a result would name the code on the disk, and be judged by that in memory."""
    if all(not file.is_file() or sha256_of(file) == then for file, then in _imported.items()):
        return
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__spec__", None)
        if name != "__main__" and spec and spec.origin and Path(spec.origin) in _imported:
            del sys.modules[name]
    _imported.clear()


def _import(source: str) -> ModuleType:
    file = Path(source)
    if file.is_absolute() and not file.is_file():
        raise InputError(f"the task's file {file} does not exist")
    folder = str(file.parent.absolute())  # its neighbours, or the working folder's modules
    if folder not in sys.path:
        sys.path.append(folder)
    if not file.is_absolute():
        return importlib.import_module(source)
    loader = importlib.machinery.SourceFileLoader(f"t09_task_{file.stem}", source)
    found = importlib.util.spec_from_loader(loader.name, loader)
    assert found
    module = sys.modules[loader.name] = importlib.util.module_from_spec(found)
    # Not exec_module: its cached bytecode misses an edit of equal length within one second.
    exec(loader.source_to_code(file.read_bytes(), source), vars(module))
    return module


def _find_files(module: ModuleType, name: str) -> dict[str, Path]:
    file = Path(getattr(module, "__file__", None) or "")
    if not file.is_file():  # as in a notebook
        return {}
    folders = [folder for folder in sys.path if not is_library(folder)]
    return find_own_files(file, name, folders, _DATA_SUFFIXES)
