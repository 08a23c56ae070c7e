"""`t09 tasks`."""

import argparse
import json
from typing import Any

from t09_sim.cli.output import print_table
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask, settings_of
from t09_sim.tasks.registry import BUILT_IN_TASKS, built_in_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(arguments: argparse.Namespace) -> None:
    tasks = [_describe(name) for name in BUILT_IN_TASKS]
    if arguments.json:
        print(json.dumps(tasks, indent=2))
        return
    rows = [(it["name"], ", ".join(it["layouts"]), str(it["steps"]), it["summary"]) for it in tasks]
    print_table([("Task", "Layouts", "Steps", "The robot has to"), *rows])


def _describe(name: str) -> dict[str, Any]:
    task = LoadedTask(Config.from_dict(own=settings_of(name)), (), name)
    return {
        "name": name,
        "layouts": list(task.layouts),
        "steps": task.config.task.budget.steps,
        "commands": task.config.task.budget.commands,
        "variations": list(task.variations),
        "summary": built_in_task(name).summary,
    }
