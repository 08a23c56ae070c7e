"""How exact `go_to` is, and whether any `force` makes the robot fall; see docs/measurements.md."""

import math
import sys
from multiprocessing import Pool

import numpy as np

from support.forcing import press_on_furniture, robot_among
from support.solving import open_task


def walk(seed):
    """The error of each of five walks, in m and degrees."""
    robot, _ = robot_among(open_task("", sys.argv[1]), [])
    draw, errors = np.random.RandomState(seed), []
    for farthest in (0.1, 0.3, 0.5, 1.0, 1.0):
        place = draw.uniform(-farthest, farthest, 2)
        feedback = robot.go_to(*place, draw.choice([0, draw.uniform(-3.1, 3.1)]), frame="base")
        turn = math.degrees(abs(feedback.remaining_rotation[2]))
        errors.append((math.hypot(*feedback.remaining_translation), turn))
    return errors


def falls(seed):
    return press_on_furniture(open_task("", sys.argv[1]), seed)[1]


if __name__ == "__main__":
    with Pool() as pool:
        print("The worst of 100 walks:", np.concatenate(pool.map(walk, range(20))).max(axis=0))
        print("Falls in 100 sequences:", np.flatnonzero(pool.map(falls, range(100), 1)))
