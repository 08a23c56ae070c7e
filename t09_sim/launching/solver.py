"""The agent `scripted` for a user's task: it runs that task's own `solve`."""

import sys
from typing import Any

from t09_sim.client import Robot
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask

if __name__ == "__main__":
    spec, users_folder = sys.argv[1:]
    sys.path.append(users_folder)  # a module can be there, and an agent runs in a folder of its own
    with Robot() as robot:
        truth = robot.truth()
        loaded = LoadedTask(Config.from_dict(), truth.variation, spec)
        task: Any = loaded.draw(truth.seed, truth.layout).task
        task.solve(robot)
        robot.finish()
