"""The files that make up a user's program, found without running it, and their hashes."""

import ast
import os
import sysconfig
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from t09_sim.common.files import sha256_of

Code = Mapping[str, str]  # the SHA-256 of each file, by its name; the main file comes first
MAIN_FILE_ONLY = "its file"  # the one name in a record that knows nothing of the others
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_WRITERS = {"write", "write_text", "write_bytes", "dump", "safe_dump", "to_json"}


def is_library(folder: str) -> bool:
    path = Path(folder).absolute()
    in_standard_library = path.is_relative_to(sysconfig.get_path("stdlib"))
    return in_standard_library or not _LIBRARY_FOLDERS.isdisjoint(path.parts)


def find_own_files(
    main: Path, module: str = "", folders: Sequence[str] = (), data_suffixes: Collection[str] = ()
) -> dict[str, Path]:
    """`main`, and what it imports from its own package, from beside it and from `folders`.

    `module` is its name, if it is imported as one. A file with one of `data_suffixes` counts too,
    if it lies beside a module that spells out its name and writes no file.
    """
    depth = module.count(".") + bool(module and main.name == "__init__.py")
    root = main.absolute().parents[depth]
    neighbours = [] if is_library(str(root)) else [str(root)]
    found = {str(main.absolute().relative_to(root)): main}
    waiting = list(found)
    while waiting:
        name = waiting.pop()
        tree = _parse(found[name])
        reached = dict(_find_data(tree, name, found[name], data_suffixes))
        for imported in (module, *_list_imports(tree, Path(name).parent.parts)):
            is_own_package = imported.partition(".")[0] == module.partition(".")[0]
            reached |= _find_module(
                imported, [str(root)] if is_own_package else [*neighbours, *folders]
            )
        waiting += [each for each in reached if each not in found and each.endswith(".py")]
        found = found | {each: file for each, file in reached.items() if each not in found}
    return found


def find_module_files(module: str, folders: Sequence[str]) -> dict[str, Path]:
    """What `python -m` runs from those folders; nothing if the module is elsewhere."""
    for name in (f"{module}.__main__", module):
        for relative, file in _find_module(name, folders).items():
            if relative == f"{name.replace('.', '/')}.py":
                return find_own_files(file, name, folders)
    return {}


def hash_files(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: sha256_of(file) for name, file in files.items()}


def list_changed_files(then: Code, now: Code) -> list[str]:
    """Contents count, and not names. Nothing if either record is empty, and so unknown."""
    if not then or not now:
        return []
    if MAIN_FILE_ONLY in then or MAIN_FILE_ONLY in now:
        then, now = (dict(list(code.items())[:1]) for code in (then, now))
    changed = [name for name, digest in now.items() if digest not in then.values()]
    return changed or [name for name, digest in then.items() if digest not in now.values()]


def _parse(file: Path) -> ast.Module:
    """An empty module for what is no Python: its hash still counts."""
    try:
        return ast.parse(file.read_bytes() if file.suffix == ".py" else "")
    except (SyntaxError, ValueError):
        return ast.parse("")


def _list_imports(tree: ast.Module, package: tuple[str, ...]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else ()
            for alias in node.names:  # each can be a module, or a name in one
                yield ".".join(filter(None, (*start, node.module, alias.name)))


def _find_module(module: str, folders: Sequence[str]) -> dict[str, Path]:
    """Its file and those of the packages above it, as far as they exist."""
    files: dict[str, Path] = {}
    parts = module.split(".")
    if parts[0] in ("", "t09_sim"):
        return files
    for count, part in enumerate(parts, 1):
        spec = PathFinder.find_spec(part, folders)
        if spec is None:
            break
        folders = list(spec.submodule_search_locations or ())
        if spec.origin:
            file = Path(spec.origin)
            files[str(Path(*file.parts[-count - bool(folders) :]))] = file
    return files


def _find_data(
    tree: ast.Module, name: str, file: Path, suffixes: Collection[str]
) -> Iterator[tuple[str, Path]]:
    if any(isinstance(node, ast.Attribute) and node.attr in _WRITERS for node in ast.walk(tree)):
        return  # the name may be that of a log
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            path = Path(node.value)
            is_below = not path.is_absolute() and ".." not in path.parts
            # Path.is_file raises on a very long text.
            if is_below and path.suffix in suffixes and os.path.isfile(file.parent / path):  # noqa: PTH113
                yield str(Path(name).parent / path), file.parent / path
