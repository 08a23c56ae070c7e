"""A walk against a spring."""

import math

from t09_sim.tasks import (
    Budget,
    Draws,
    Forces,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_door,
    make_partition,
    make_plant,
    make_room,
    make_sofa,
    paint_area,
    skills,
)
from t09_sim.tasks.predicates import (
    ROBOT,
    all_of,
    any_of,
    near,
    opened,
    saying,
    standing,
    touching_nothing,
)

ROOM = (8.0, 5.0, 2.8)
BEYOND = 1.0  # m from the wall to the carpet


class OpenDoor(Task):
    """Push through a door that closes itself, and stand in the next room."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=25, steps=1200)
    forces = Forces(reach=30, walk=100)
    may_vary = MayVary(
        language=[
            "Let yourself into the next room.",
            "The {door} door is not locked. Push it, and step onto the carpet behind it.",
            "Leave this room.",
            "Wait for me on the other side of that door.",
        ]
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("open_door", seed, layout), layout == 1
        (door_name, door_color), (_, carpet_color), (_, color) = draw.colors(3)
        doorway, width = draw.around(0, 0.9), 0.92 if is_hard else 1.0
        mass, spring = (25, draw.between(1.6, 2.0)) if is_hard else (15, draw.between(0.8, 1.2))
        hinge, leaf = (0, doorway + width / 2 - 0.01), (width - 0.02, 2.04)
        door = make_door("door", hinge, 0, leaf, mass, spring, door_color, preload=1.0)
        length = ROOM[0] / 2 - BEYOND
        carpet = paint_area("carpet", (BEYOND + length / 2, 0), (length, ROOM[1]), carpet_color)
        sofa = make_sofa("sofa", (3.5, draw.around(0, 1.2)), color)
        plant = make_plant("plant", (-0.5, math.copysign(2.1, -doorway)), color)
        return Scene(
            [*make_room(ROOM), *make_partition(ROOM, doorway, width), door, carpet, sofa, plant],
            subject="",
            destination="carpet",
            robot_start=(draw.between(-2.6, -1.5), doorway + draw.around(0, 0.8), 0.0),
            robot_start_yaw=draw.angle() if is_hard else draw.around(0, 0.4),
            facts={"door": door_name},
        )

    def instruction(self, scene: Scene) -> str:
        return f"Go through the {scene.facts['door']} door, and stand in the next room."

    def rules(self) -> str:
        return (
            "A wall at x = 0 has a door with no latch. It opens away from you, on a hinge at its "
            "left, and a spring closes it. Stand on the carpet of the next room, which begins "
            f"{BEYOND:g} m beyond the wall, touch nothing there, and finish."
        )

    def hints(self) -> str:
        return (
            "Close both hands, and reach them to (0.22, +-0.16, 0.88) in the base frame. Stand "
            "0.7 m before the middle of the door, and go_to a place 1.5 m beyond it."
        )

    def judge(self, scene: Scene) -> Goal:
        through = saying(near(ROBOT, "carpet", 0), "not_through", "the robot is not on the carpet")
        return Goal(
            scene,
            stages=[
                Stage("ajar", 20, opened("door", 0.1)),
                Stage("open", 25, any_of(opened("door", 0.8), through)),
                Stage("through", 35, through),
            ],
            done=all_of(through, standing(), touching_nothing()),
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.push_through(robot, "door")
