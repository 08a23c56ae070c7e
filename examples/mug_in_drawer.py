"""A task with a model file and a joint: a mug stands in an open drawer, which has to be closed.

MUG=my_scans/mug.obj ./t09 demo --task examples/mug_in_drawer.py:MugInDrawer
"""

import os
import random

import numpy as np

from t09_sim.tasks import (
    Budget,
    Entity,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_cabinet,
    make_room,
)
from t09_sim.tasks.predicates import HAND, all_of, at_rest, closed, inside, near, upright

DRAWER, OPENED = "cabinet_drawer_0", 0.25
DRAWER_FLOOR = 0.723  # m, in a cabinet of 0.88


class MugInDrawer(Task):
    """The robot starts a step before the cabinet."""

    noun = "mug"
    goal_noun = "drawer"
    budget = Budget(commands=20, steps=1000)
    may_vary = MayVary(language=["Shut the drawer with the mug in it."])

    def scene(self, seed: int, layout: int) -> Scene:
        draw = random.Random(seed).uniform
        cabinet = make_cabinet("cabinet", (2, 0), (0.45, 0.5, 0.88), opened=OPENED)
        mug = Entity.from_file("mug", os.environ["MUG"], (0, 0, 0), mass=0.12, yaw=draw(-3, 3))
        mug = mug.standing_on((draw(1.64, 1.68), draw(-0.1, 0.1), DRAWER_FLOOR))
        start = (draw(0.5, 0.7), draw(0.1, 0.3), 0)
        return Scene([*make_room(), *cabinet, mug], DRAWER, "", start)

    def instruction(self, scene: Scene) -> str:
        return "Close the drawer, and keep the mug in it upright."

    def rules(self) -> str:
        return "The drawer moves at a push of 3 N. It counts as closed within 1 cm."

    def judge(self, scene: Scene) -> Goal:
        return Goal(
            scene,
            stages=[Stage("reached", 30, near(HAND, DRAWER, 0.15))],
            done=all_of(closed(DRAWER), inside("mug", DRAWER), upright("mug"), at_rest("mug")),
        )

    def solve(self, robot) -> None:
        """Pushes the handle with a fist, a little at a time, and steps after it."""
        robot.hand("right", 1)
        for _ in range(6):
            truth = robot.truth()
            left = truth.state.joints[DRAWER].position
            if left < 0.005:
                return
            handle = np.array([1.695 - left, 0, 0.79])
            way = handle[:2] - [0.52, -0.2] - truth.state.pelvis.position[:2]
            if np.abs(way).max() > 0.06:
                robot.base(*way / 3, -truth.state.pelvis.yaw / 3, duration=3)
            for ahead in (-0.14, min(left, 0.12) - 0.08):
                target = handle + np.array([ahead, 0, 0])
                shift = target - robot.state.palms["right"].position
                robot.eef("right", shift, frame="world", duration=1.5)
