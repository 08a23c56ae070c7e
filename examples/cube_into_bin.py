"""A task of one's own: put a cube from the table into a bin.

./t09 demo --task examples/cube_into_bin.py:CubeIntoBin --agent examples/cube_into_bin_agent.py
"""

import random

from t09_sim.tasks import Entity, Goal, MayVary, Scene, Stage, Task, make_bin, make_room, make_table
from t09_sim.tasks.predicates import all_of, at_rest, inside, lifted, over, released

RED, BLUE = (0.85, 0.08, 0.08), (0.08, 0.25, 0.9)
TABLE_HEIGHT, CUBE_EDGE, BIN_EDGE, BIN_HEIGHT = 0.7, 0.06, 0.24, 0.04


class CubeIntoBin(Task):
    """The robot starts a step or two from the table."""

    noun = "cube"
    goal_noun = "bin"
    may_vary = MayVary(distractors="table", language=["Drop the red cube off in the blue bin."])

    def scene(self, seed: int, layout: int) -> Scene:
        draw = random.Random(seed).uniform
        table = make_table((2.0, 0.0), height=TABLE_HEIGHT)  # its front edge is at x = 1.65
        spot = (draw(1.76, 1.82), draw(-0.42, -0.3), TABLE_HEIGHT + CUBE_EDGE / 2)
        cube = Entity("cube", "box", (CUBE_EDGE,) * 3, spot, RED, yaw=draw(-0.5, 0.1), mass=0.05)
        bin_spot = (1.8, draw(-0.02, 0.1), TABLE_HEIGHT)
        blue_bin = make_bin("bin", bin_spot, (BIN_EDGE, BIN_EDGE, BIN_HEIGHT), BLUE)
        return Scene(
            [*make_room(shaded_by=table[0]), *table, blue_bin, cube],
            subject="cube",
            destination="bin",
            robot_start=(draw(0.5, 0.9), draw(-0.4, 0.1), 0.0),
            robot_start_yaw=draw(-0.2, 0.2),
        )

    def instruction(self, scene: Scene) -> str:
        return "Put the red cube into the blue bin."

    def rules(self) -> str:
        return (
            f"You control a Unitree G1 humanoid. A cube of {CUBE_EDGE} m and a bin of {BIN_EDGE} m "
            f"stand on a table, {TABLE_HEIGHT} m high, that you face along the world's x axis. "
            "Lift the cube, leave it at rest in the bin with no hand on it, and finish."
        )

    def judge(self, scene: Scene) -> Goal:
        return Goal(
            scene,
            stages=[
                Stage("lifted", 40, lifted("cube", BIN_HEIGHT)),
                Stage("over_bin", 30, over("cube", "bin")),
            ],
            done=all_of(inside("cube", "bin"), at_rest("cube"), released("cube")),
        )
