"""How often a walk into a low box ends in a fall."""

import json
import math
import random
import sys
from dataclasses import replace

from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions
from t09_sim.tasks import Entity

WALKS, START = 60, (-2, 0, 0)


def falls(simulation, seed):
    draw = random.Random(seed)
    heading, height = draw.uniform(-math.pi, math.pi), draw.choice([0.1, 0.2, 0.3, 0.44])
    aside, cos, sin = draw.uniform(-0.35, 0.35), math.cos(heading), math.sin(heading)
    center = (START[0] + 0.8 * cos - aside * sin, 0.8 * sin + aside * cos, height / 2)
    box = Entity("box", "box", (0.5, 0.4, height), center, (0, 0.5, 0.5), draw.uniform(0, 3))
    setup = make_setup(simulation, 0, 0)
    entities = (*setup.scene.entities, box)
    scene = replace(setup.scene, entities=entities, robot_start=START, robot_start_yaw=0)
    episode = Episode(simulation, replace(setup, scene=scene))
    episode.begin()
    walk = {"vx": 0.3 * cos, "vy": 0.2 * sin, "duration": draw.uniform(2, 3.5)}
    for command in (walk, {"duration": 3}):
        episode.execute(json.dumps(command))
    return simulation.robot.fallen


if __name__ == "__main__":
    opened = SimOptions(policy=sys.argv[1]).open_simulation()
    print(f"{sum(falls(opened, seed) for seed in range(WALKS))} falls in {WALKS} walks")
