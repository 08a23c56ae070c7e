"""A task of one's own: put a cube from the table into a bin.

./t09 demo --task examples/cube_into_bin.py:CubeIntoBin --agent examples/cube_into_bin_agent.py
"""

import math
import random

from t09_sim.tasks import (
    START,
    Entity,
    Failure,
    Finding,
    Judge,
    Milestone,
    Scene,
    SceneState,
    Task,
    make_room,
    make_table,
)

RED, BLUE = (0.85, 0.08, 0.08), (0.08, 0.25, 0.9)
TABLE_HEIGHT, CUBE_EDGE, BIN_EDGE, BIN_HEIGHT, BIN_WALL = 0.7, 0.06, 0.24, 0.04, 0.006


def make_bin(x: float, y: float) -> list[Entity]:
    """A floor and four walls. A contact with any of them is reported as "bin"."""
    rim, middle = (BIN_EDGE - BIN_WALL) / 2, TABLE_HEIGHT + BIN_HEIGHT / 2
    parts = {
        "bin_floor": ((BIN_EDGE, BIN_EDGE, BIN_WALL), (x, y, TABLE_HEIGHT + BIN_WALL / 2)),
        "bin_front": ((BIN_WALL, BIN_EDGE, BIN_HEIGHT), (x - rim, y, middle)),
        "bin_back": ((BIN_WALL, BIN_EDGE, BIN_HEIGHT), (x + rim, y, middle)),
        "bin_left": ((BIN_EDGE, BIN_WALL, BIN_HEIGHT), (x, y + rim, middle)),
        "bin_right": ((BIN_EDGE, BIN_WALL, BIN_HEIGHT), (x, y - rim, middle)),
    }
    return [Entity(name, "box", *box, BLUE, part_of="bin") for name, box in parts.items()]


class CubeIntoBin(Task):
    """The robot starts a step or two from the table."""

    noun = "cube"

    def scene(self, seed: int, layout: int) -> Scene:
        draw = random.Random(seed).uniform
        table = make_table((2.0, 0.0), height=TABLE_HEIGHT)  # its front edge is at x = 1.65
        spot = (draw(1.76, 1.82), draw(-0.42, -0.3), TABLE_HEIGHT + CUBE_EDGE / 2)
        cube = Entity("cube", "box", (CUBE_EDGE,) * 3, spot, RED, yaw=draw(-0.5, 0.1), mass=0.05)
        return Scene(
            [*make_room(shaded_by=table[0]), *table, *make_bin(1.8, draw(-0.02, 0.1)), cube],
            subject="cube",
            destination="bin_floor",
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

    def judge(self, scene: Scene) -> Judge:
        return CubeJudge(scene["bin_floor"])


class CubeJudge(Judge):
    """The cube has to have been lifted, and then be inside, at rest and untouched."""

    milestones = (Milestone("lifted", 40, "not_lifted"), Milestone("over_bin", 30, "not_carried"))
    success_detail = "the cube rests in the bin"

    def __init__(self, bin_floor: Entity) -> None:
        self.bin_floor, self.was_lifted = bin_floor, False

    def observe(self, state: SceneState) -> Finding:
        cube = state.objects["cube"]
        height = cube.pose.position[2] - CUBE_EDGE / 2 - self.bin_floor.surface[2]
        is_over_bin = self.bin_floor.outside_by(cube.pose.position) < 0
        self.was_lifted |= cube.in_hand and height > BIN_HEIGHT
        failure = None
        if height < -0.1:
            failure = Failure("dropped", "the cube has fallen off the table", after=START)
        elif not self.was_lifted:
            failure = Failure("not_lifted", "the cube was never lifted")
        elif not is_over_bin or abs(height) > 0.006:
            failure = Failure("not_inside", "the cube does not lie on the bin's floor")
        elif math.hypot(*cube.velocity) >= 0.02:
            failure = Failure("not_at_rest", "the cube still moves")
        elif cube.in_hand:
            failure = Failure("still_held", "a hand touches the cube")
        holds = {"lifted": self.was_lifted, "over_bin": is_over_bin}
        return Finding(failure, [name for name in holds if holds[name]])
