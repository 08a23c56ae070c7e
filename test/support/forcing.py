"""Seeded sequences of walks and reaches that press on furniture, at any force."""

import math
from dataclasses import replace

import numpy as np

from t09_sim.client import Robot
from t09_sim.direct.transport import DirectTransport
from t09_sim.env.episode import Episode, make_setup
from t09_sim.robot.limits import MOST_REACH_FORCE, MOST_WALK_FORCE
from t09_sim.tasks import Scene, make_cabinet, make_fridge, make_room, make_shelf, make_table

FURNITURE = [
    make_table((1.1, 0), (0.7, 3.0)),
    make_cabinet("cabinet", (1.05, 0), (0.45, 2.0, 0.9), drawers=2, opened=0.15),
    [make_shelf("shelf", (0.9, 0), size=(0.3, 2.4))],
    [make_fridge("fridge", (1.1, 0), (0.9, 0.9, 0.9))],
]


def robot_among(simulation, entities):
    """Without a budget. Also returns the episode."""
    scene = Scene([*make_room(), *entities], "", "", (0, 0, 0)).as_stored()
    setup = replace(make_setup(simulation, 0, 0, privileged=True), scene=scene)
    episode = Episode(simulation, replace(setup, commands_max=0, steps_max=0))
    episode.begin()
    return Robot(transport=DirectTransport(episode)), episode


def press_on_furniture(simulation, seed, length=6):
    """Each command's feedback, and whether the robot fell."""
    draw = np.random.RandomState(seed)
    robot, episode = robot_among(simulation, FURNITURE[seed % len(FURNITURE)])

    def force(most):
        return most if draw.rand() < 0.6 else draw.uniform(0, most)

    def target(left):
        position = draw.uniform(0.3, 0.75), left + draw.uniform(-0.3, 0.3), draw.uniform(0.5, 1.2)
        return {"position": position} if draw.rand() < 0.75 else None

    feedback = [robot.go_to(1.0, 0, 0, force=force(MOST_WALK_FORCE))]
    for _ in range(length):
        if draw.rand() < 0.4:
            place = (
                draw.uniform(0.3, 1.3),
                draw.uniform(-0.3, 0.3),
                draw.uniform(-1, 1) * math.pi / 4,
            )
            feedback.append(robot.go_to(*place, force=force(MOST_WALK_FORCE)))
        else:
            palms = target(0.2), target(-0.2) or {"position": (0.6, -0.2, 0.7)}
            feedback.append(robot.reach(*palms, force=force(MOST_REACH_FORCE)))
    robot.base(duration=2)
    return feedback, episode.scene_state.fallen
