"""The long task: a door, a grasp, two rooms and a delivery."""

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
    make_can,
    make_cupboard,
    make_fridge,
    make_partition,
    make_room,
    make_sofa,
    make_table,
    skills,
)
from t09_sim.tasks.predicates import (
    all_of,
    at_rest,
    closed,
    held,
    on,
    opened,
    over,
    put_down,
    released,
    upright,
)

ROOM = (9.0, 5.5, 2.8)
DOOR = "cupboard_door"


class ServeDrink(Task):
    """Take a can from a closed cabinet, close that, and stand the can on a table next door."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=150, steps=9000)
    forces = Forces(reach=30)
    may_vary = MayVary(
        objects="can",
        distractors="table",
        language=[
            "I am thirsty. There is a can in the {cupboard} cupboard, and my table is next door. "
            "Shut the cupboard after you.",
            "Serve the cabinet's drink on the table in the other room, with no door left open.",
            "Get the tin out, close the cabinet again, and take it to the table.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("serve_drink", seed, layout), layout == 1
        (cupboard_name, cupboard_color), (_, can_color), *colors = draw.colors(4)
        x, shelf = draw.around(-2.3, 0.3), draw.around(0.76, 0.06 if is_hard else 0.02)
        friction = draw.between(0.8, 1.5) if is_hard else draw.between(0.2, 0.6)
        cupboard = make_cupboard("cupboard", (x, 2.5), math.pi / 2, shelf, friction, cupboard_color)
        can = make_can(
            "can", (x - draw.between(0.06, 0.12), draw.between(2.39, 2.42), shelf), can_color
        )
        table = make_table((draw.between(3.0, 3.6) if is_hard else 2.2, draw.around(0, 1.2)))
        decor = [
            make_fridge("fridge", (-4.1, draw.around(0, 0.8)), colors[0][1], math.pi),
            make_sofa("sofa", (1.6, -2.3), colors[1][1], -math.pi / 2),
        ]
        partition = make_partition(ROOM, draw.around(0.3, 0.7), 1.1 if is_hard else 1.3)
        return Scene(
            [*make_room(ROOM, shaded_by=table[0]), *partition, *cupboard, *table, *decor, can],
            subject="can",
            destination="table_top",
            robot_start=(draw.around(x, 0.4), draw.between(0.2, 0.9), 0.0),
            robot_start_yaw=draw.angle() if is_hard else draw.around(math.pi / 2, 0.4),
            facts={"cupboard": cupboard_name},
        )

    def instruction(self, scene: Scene) -> str:
        return (
            f"Take the can from the {scene.facts['cupboard']} cabinet, close the cabinet, and "
            "stand the can on the table in the next room."
        )

    def rules(self) -> str:
        return (
            "A wall at x = 0, with one doorway, parts two rooms. In this one, a can stands in a "
            "cabinet, about 0.76 m high, whose door is hinged on the right and opens towards you. "
            "Leave that door closed to within 3 degrees, and the can upright and at rest on the "
            "table, 0.7 m high, with no hand on it. It may not fall more than 3 cm from the hand."
        )

    def hints(self) -> str:
        return f"{skills.HANDLE_HINT}\n{skills.FIST_HINT}\n{skills.SIDE_GRASP_HINT}"

    def judge(self, scene: Scene) -> Goal:
        return Goal(
            scene,
            stages=[
                Stage("opened", 20, opened(DOOR, 0.5)),
                Stage("taken", 25, held("can")),
                Stage("over_table", 30, over("can", "table")),
            ],
            done=all_of(
                closed(DOOR, math.radians(3)),
                on("can", "table"),
                put_down("can"),
                upright("can"),
                at_rest("can"),
                released("can"),
            ),
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.pull(robot, DOOR, 1.65)
        skills.pick(robot, "can", out_of="cupboard")
        skills.push(robot, DOOR)
        skills.place(robot, "can", "table", at=skills.free_spot(robot, "table"))
