"""What an `agent` option stands for."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from t09_sim.common.errors import InputError, describe_unknown, shorten
from t09_sim.common.own_code import find_module_files, find_own_files, hash_files, is_library
from t09_sim.env.options import SimOptions
from t09_sim.tasks.registry import is_built_in
from t09_sim.tasks.user_code import split_task

BUILT_IN = ("scripted", "vision", "null")
_LAUNCH_FILES = tuple(f"{mark}launch.{kind}" for mark in "._" for kind in ("py", "xml", "yaml"))
_SCRIPTS = (".py", ".sh", ".js")
LATENCY_LOG = "latency.txt"  # in the agent's folder
_LABEL_LENGTH = 60


def agent_command(options: SimOptions, ros_arguments: Sequence[str] = ()) -> list[str]:
    """The agent runs in another folder, so words that name files here become absolute paths.

    `ros_arguments` are added only for a ROS node: another program might refuse them.
    """
    if options.agent == "scripted" and options.task:  # the default task has its own agent
        task = options.task if is_built_in(options.task) else ":".join(split_task(options.task))
        solver = [sys.executable, "-P", "-m", "t09_sim.launching.solver"]
        return [*solver, task, str(Path.cwd()), str(options.noise)]
    if options.agent in BUILT_IN:
        command = [sys.executable, "-m", "t09_sim.agents", options.agent]
        if options.agent == "scripted":
            command += [f"--noise={options.noise}", f"--bias={options.bias}"]
        return command
    if options.has_policy_server:
        settings = (f"--image-size={options.image_size}", f"--chunk-steps={options.chunk_steps}")
        command = [sys.executable, "-m", "t09_sim.agents", server_address(options.agent)]
        return [*command, *settings, f"--state={options.state}", f"--latency-log={LATENCY_LOG}"]
    try:
        words = shlex.split(options.agent) or [""]
    except ValueError as error:
        raise InputError(f"cannot split the agent's command into words: {error}") from error
    program, *arguments = (_anchored(word) for word in words)
    if ros_arguments and _is_ros_node([program, *arguments]):
        arguments += ros_arguments
    if os.path.isfile(program):  # noqa: PTH113 (Path.is_file raises on a very long word)
        if program.endswith(_LAUNCH_FILES):
            return [sys.executable, "-m", "t09_sim", "launch", program, *arguments]
        if program.endswith(".py"):
            return [sys.executable, program, *arguments]
    if not shutil.which(program):
        unknown = describe_unknown("agent", words[0], BUILT_IN)
        raise InputError(
            f"{unknown}, or give a launch file, ws://HOST:PORT or a command that exists"
        )
    return [program, *arguments]


def agent_label(options: SimOptions) -> str:
    if options.label or not options.agent:
        return options.label or "external"
    return " ".join(Path(word).name for word in shlex.split(options.agent))[:_LABEL_LENGTH]


def anchored_agent(options: SimOptions) -> str:
    """The option, with the files that it names as absolute paths."""
    if options.has_policy_server:
        return options.agent
    return shlex.join(map(_anchored, shlex.split(options.agent)))


def agent_code(options: SimOptions) -> dict[str, str]:
    """The hashes of the agent's script or program, and of the modules that it imports beside it."""
    if not options.agent or options.agent in BUILT_IN or options.has_policy_server:
        return {}
    words = [_anchored(word) for word in shlex.split(options.agent)]
    scripts = [word for word in words if word.endswith((*_SCRIPTS, *_LAUNCH_FILES))]
    if Path(words[0]).name.startswith("python") and "-m" in words[1:-1]:
        module, before = words[words.index("-m") + 1], words[: words.index("-m")]
        if not set(before) & set(scripts):
            folders = [folder for folder in sys.path if not is_library(folder)]
            return hash_files(find_module_files(module, folders))
    for word in (*scripts, words[0]):
        if Path(word).is_absolute() and os.path.isfile(word) and os.access(word, os.R_OK):  # noqa: PTH113
            return hash_files(find_own_files(Path(word)))
    return {}


def runs_in_our_launcher(options: SimOptions) -> bool:
    return shlex.split(options.agent)[0].endswith(_LAUNCH_FILES)


def server_address(text: str) -> str:
    with suppress(ValueError):
        address = urlsplit(text.strip())
        if address.hostname and address.port != 0 and len(text.split()) == 1:
            return address.geturl()
    raise InputError(
        f"write a policy server's address as ws://HOST:PORT or groot://HOST:PORT, "
        f"not {shorten(text)}"
    )


def _is_ros_node(words: list[str]) -> bool:
    if words[0].endswith(_LAUNCH_FILES):  # our launcher sets the remappings for all its nodes
        return False
    scripts = (Path(word) for word in words[:2] if word.endswith(".py"))
    return (
        "--ros-args" in words
        or words[:2] == ["ros2", "run"]
        or any(script.is_file() and b"rclpy.init(" in script.read_bytes() for script in scripts)
    )


def _anchored(word: str) -> str:
    looks_like_a_path = "/" in word or "." in word.strip(".")
    exists = looks_like_a_path and os.path.exists(word)  # noqa: PTH110
    return str(Path(word).absolute()) if exists else word
