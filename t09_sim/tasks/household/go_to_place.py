"""Walking alone, with no hand needed."""

import math

from t09_sim.tasks import (
    Budget,
    Draws,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_bed,
    make_chair,
    make_fridge,
    make_partition,
    make_plant,
    make_room,
    make_sofa,
    make_table,
    make_television,
    skills,
)
from t09_sim.tasks.predicates import ROBOT, all_of, near, saying, standing, touching_nothing

ROOM = (10.0, 6.0, 2.8)
FURNITURE = {
    "sofa": make_sofa,
    "bed": make_bed,
    "fridge": make_fridge,
    "chair": make_chair,
    "plant": make_plant,
    "television": make_television,
}
# Along the walls: x, y, and the yaw at which a piece faces the room.
NEAR_ROOM = [(-2.2, 2.5, math.pi / 2), (-2.2, -2.5, -math.pi / 2), (-4.5, 0.0, math.pi)]
FAR_ROOM = [(2.2, 2.5, math.pi / 2), (2.2, -2.5, -math.pi / 2), (4.5, 0.0, 0.0)]
NEAR = 0.7  # m from the pelvis to the piece


class GoToPlace(Task):
    """Walk through two furnished rooms to a named place, and touch nothing."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=40, steps=1800)
    may_vary = MayVary(
        language=[
            "Walk over to the {place} in the other room.",
            "Find the {place}, and stand by it.",
            "I need you at the {place}. Mind the furniture.",
            "Head next door, and wait beside the {place}.",
            "Without bumping into anything, make your way to the {place}.",
        ]
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("go_to_place", seed, layout), layout == 1
        names = draw.some_of(list(FURNITURE), 6)
        places = [*draw.some_of(FAR_ROOM, 3), *NEAR_ROOM]
        pieces = []
        for name, (x, y, yaw), (_, color) in zip(names, places, draw.colors(6), strict=True):
            along = draw.around(0, 0.6)
            center = (x, y + along) if y == 0 else (x + along, y)
            pieces.append(FURNITURE[name](name, center, color, yaw))
        if is_hard:
            for name, x in (("table", -1.9), ("desk", 2.1)):
                center = (draw.around(x, 0.1), draw.around(0, 0.3))
                pieces += make_table(center, (0.6, 0.9), yaw=draw.angle(), name=name)
        partition = make_partition(ROOM, draw.around(0, 1.2), 1.1 if is_hard else 1.3)
        return Scene(
            [*make_room(ROOM), *partition, *pieces],
            subject="",
            destination=names[0],
            robot_start=(draw.between(-3.3, -3.1 if is_hard else -2.0), draw.around(0, 1.0), 0.0),
            robot_start_yaw=draw.angle() if is_hard else draw.around(0, 0.8),
            facts={"place": names[0]},
        )

    def instruction(self, scene: Scene) -> str:
        return f"Go to the {scene.facts['place']}."

    def rules(self) -> str:
        return (
            "A wall at x = 0, with one doorway, parts two rooms. The named piece of furniture is "
            f"in the other one. Stand with the pelvis within {NEAR} m of it, and finish. Touching "
            "anything but the floor loses the episode. The hands reach 0.45 m from the pelvis."
        )

    def judge(self, scene: Scene) -> Goal:
        place = scene.facts["place"]
        return Goal(
            scene,
            stages=[
                Stage(
                    "at_doorway",
                    30,
                    saying(
                        near(ROBOT, "partition_lintel", 0.1),
                        "not_through",
                        "the robot never left the first room",
                    ),
                ),
                Stage("arrived", 40, near(ROBOT, place, NEAR)),
            ],
            done=all_of(near(ROBOT, place, NEAR), standing()),
            always=[touching_nothing()],
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.walk_near(robot, robot.truth().scene.facts["place"], gap=0.58)
