"""What an `agent` option stands for."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.nodes.options import SimOptions

BUILT_IN = ("scripted", "vision", "null")
_LAUNCH_FILES = (
    ".launch.py",
    "_launch.py",
    ".launch.xml",
    "_launch.xml",
    ".launch.yaml",
    "_launch.yaml",
)
_LABEL_LENGTH = 60


def agent_command(options: SimOptions) -> list[str]:
    """The agent runs in another folder, so words that name files here become absolute paths."""
    if options.agent in BUILT_IN:
        command = [sys.executable, "-m", "t09_sim.agents", options.agent]
        scripted = [f"--noise={options.noise}", f"--bias={options.bias}"]
        return command + scripted * (options.agent == "scripted")
    try:
        words = shlex.split(options.agent) or [""]
    except ValueError as error:
        raise InputError(f"cannot split the agent's command into words: {error}") from error
    program, *arguments = (_anchored(word) for word in words)
    if os.path.isfile(program):  # noqa: PTH113 (Path.is_file raises on a very long word)
        if program.endswith(_LAUNCH_FILES):
            return [sys.executable, "-m", "t09_sim", "launch", program, *arguments]
        if program.endswith(".py"):
            return [sys.executable, program, *arguments]
    if not shutil.which(program):
        unknown = describe_unknown("agent", words[0], BUILT_IN)
        raise InputError(f"{unknown}, or give a launch file or a command that exists")
    return [program, *arguments]


def agent_label(options: SimOptions) -> str:
    if options.label or not options.agent:
        return options.label or "external"
    return " ".join(Path(word).name for word in shlex.split(options.agent))[:_LABEL_LENGTH]


def _anchored(word: str) -> str:
    looks_like_a_path = "/" in word or "." in word.strip(".")
    exists = looks_like_a_path and os.path.exists(word)  # noqa: PTH110
    return str(Path(word).absolute()) if exists else word
