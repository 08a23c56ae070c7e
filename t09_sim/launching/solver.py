"""The agent `scripted` for a task that has its own `solve`."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from t09_sim.client import Pose, Robot, Truth
from t09_sim.common.console import say
from t09_sim.scene.parts import as_point
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.skills import GiveUpError


class ShakyRobot(Robot):
    """At each look, every thing seems to be off by new level noise of `noise` m."""

    def __init__(self, noise: float, **options: Any) -> None:
        super().__init__(**options)
        truth = super().truth()
        self._noise = noise
        self._generator = np.random.RandomState([truth.seed % 2**32, truth.layout])

    def truth(self) -> Truth:
        truth = super().truth()
        wholes = dict.fromkeys(entity.contact_name for entity in truth.scene.entities)
        errors = {it: np.append(self._generator.normal(0, self._noise, 2), 0) for it in wholes}
        entities = [
            replace(it, position=as_point(it.position + errors[it.contact_name]))
            for it in truth.scene.entities
        ]
        objects = {
            name: replace(it, pose=Pose(it.pose.position + errors[name], it.pose.quat))
            for name, it in truth.state.objects.items()
        }
        scene, state = (
            replace(truth.scene, entities=entities),
            replace(truth.state, objects=objects),
        )
        return replace(truth, scene=scene, state=state)


def solve(robot: Robot, spec: str) -> None:
    truth = robot.truth()
    loaded = LoadedTask(Config.from_dict(), truth.variation, spec)
    task: Any = loaded.draw(truth.seed, truth.layout).task
    try:
        task.solve(robot)
    except GiveUpError as error:
        say(f"Giving up: {error}")
    robot.finish()


if __name__ == "__main__":
    task_spec, users_folder, noise_size = sys.argv[1:]
    sys.path.append(users_folder)  # a module can be there, and an agent runs in a folder of its own
    with ShakyRobot(float(noise_size)) as shaky:
        solve(shaky, task_spec)
