"""`t09 test`."""

import argparse
import os
import subprocess
import sys

from t09_sim.common.capacity import usable_cores
from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.common.paths import checkout_dir
from t09_sim.provision.environments import prepare_environment

_LINTERS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "-q", "."),
    ("mypy",),
    ("lint-imports",),
)
_NO_TESTS_SELECTED, _MOST_WORKERS = 5, 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="add the slow, Ray, Unitree and Isaac Lab suites"
    )
    parser.add_argument("--isaaclab", action="store_true", help="run only the Isaac Lab suite")
    parser.add_argument(
        "pytest", nargs="*", help="paths and, after --, flags for pytest; skips the linters"
    )


def run(arguments: argparse.Namespace) -> int:
    root = checkout_dir()
    if root is None:
        raise InputError("the tests are in the source checkout; run ./t09 test there")
    os.chdir(root)

    def pytest(marks: str, python: str = sys.executable) -> list[str]:
        return [python, "-m", "pytest", "-m", marks, *arguments.pytest]

    def shared_out(command: list[str]) -> list[str]:
        workers = f"--numprocesses={min(usable_cores(), _MOST_WORKERS)}"
        return command if arguments.pytest else [*command, workers, "--dist=loadfile"]

    subprocess.run([root / "t09", "assets", "fetch"], check=True)  # some suites have no network
    steps: list[list[str]] = []
    if not arguments.isaaclab:
        steps += [] if arguments.pytest else map(list, _LINTERS)
        marks = "not ray and not unitree and not isaaclab"
        if not arguments.all:
            marks += " and not slow"
        if arguments.pytest:
            steps.append(pytest(marks))
        else:
            steps.append(shared_out(pytest(f"{marks} and not realtime")))
            if arguments.all:
                steps.append(pytest("realtime"))
    if arguments.all:
        steps.append(_isolated(pytest("ray or unitree")))
    if arguments.all or arguments.isaaclab:
        steps.append(_isolated(shared_out(pytest("isaaclab", prepare_environment("isaaclab")))))
    statuses = [subprocess.run(step).returncode for step in steps]
    if not (arguments.all or arguments.isaaclab):
        say(
            "Skipped: the Isaac Lab tests (./t09 test --isaaclab, which installs about 7 GB), "
            "and the slow, Ray and Unitree suites. ./t09 test --all runs everything."
        )
    passing = (0, _NO_TESTS_SELECTED) if arguments.pytest and 0 in statuses else (0,)
    return int(any(status not in passing for status in statuses))


def _isolated(command: list[str]) -> list[str]:
    """In a network of loopback alone, since Ray's and Isaac Lab's defaults reach outwards."""
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    return [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "isolated", *command]
