"""`t09 tasks`."""

import argparse
import json

from t09_sim.cli.output import print_table
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.registry import BUILT_IN_TASKS, built_in_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(arguments: argparse.Namespace) -> None:
    config = Config.load()
    layouts = {name: LoadedTask(config, (), name).layouts for name in BUILT_IN_TASKS}
    tasks = [
        {
            "name": name,
            "layouts": list(layouts[name]),
            "steps": config.task.budget.steps,
            "summary": built_in_task(name).summary,
        }
        for name in BUILT_IN_TASKS
    ]
    if arguments.json:
        print(json.dumps(tasks, indent=2))
        return
    rows = [
        (name, ", ".join(layouts[name]), str(task["steps"]), str(task["summary"]))
        for name, task in zip(BUILT_IN_TASKS, tasks, strict=True)
    ]
    print_table([("Task", "Layouts", "Steps", "The robot has to"), *rows])
