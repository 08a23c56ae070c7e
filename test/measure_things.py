"""What ten times the things cost, beside a few; see docs/measurements.md."""

import sys
import time

from support.forcing import robot_among
from support.solving import open_task
from t09_sim.tasks import Entity, make_block, make_cabinet


def make_things(groups, model):
    """Each group is a cabinet with a drawer, two blocks, and the model."""
    things = []
    for group in range(groups):
        x, y = 1.2 + group // 5 * 1.1, group % 5 * 0.8 - 1.6
        things += make_cabinet(f"cabinet_{group}", (x, y))
        things += [
            make_block(f"block_{group}_{it}", (x, y + it / 9, 0.8), (1, 0, 0)) for it in (0, 1)
        ]
        scan = Entity.from_file(f"scan_{group}", model, (0, 0, 0), mass=0.1)
        things.append(scan.standing_on((x, y - 0.14, 0.8)))
    return things


def measure(groups, model):
    """The CPU's seconds to load the scene and to walk for 5 s, each with the cameras' images."""
    started = time.process_time()
    robot, _ = robot_among(open_task(""), make_things(groups, model))
    list(robot.observe().cameras.values())
    loaded = time.process_time()
    robot.base(vx=-0.1, duration=5)
    list(robot.observe().cameras.values())
    return loaded - started, time.process_time() - loaded


if __name__ == "__main__":
    measure(2, sys.argv[1])  # imports and caches; another scene, since the last one is kept
    few, many = measure(1, sys.argv[1]), measure(10, sys.argv[1])
    for work, one, ten in zip(("load", "walk"), few, many, strict=True):
        print(f"{work}: {one:.3f} s with 5 things, {ten:.3f} s with 50; {ten / one:.1f} times")
