"""A route, a grasp at any height, and a delivery."""

import math

from t09_sim.tasks import (
    Budget,
    Draws,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_can,
    make_room,
    make_shelf,
    make_table,
    paint_area,
    skills,
)
from t09_sim.tasks.predicates import (
    ROBOT,
    all_of,
    any_of,
    at_rest,
    held,
    in_order,
    near,
    on,
    over,
    put_down,
    released,
    saying,
    upright,
)

MARKS = ("first_mark", "second_mark")


class FetchFromShelf(Task):
    """Pass marked waypoints, take the named can from a shelf, and bring it to a table."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=70, steps=3200)
    may_vary = MayVary(
        objects="can",
        distractors="table",
        language=[
            "Step on the {first} mark, then the {second}. Then get the {can} can onto the table.",
            "By way of the {first} and the {second} square, fetch the {can} drink to the table.",
            "The table needs the {can} tin from the shelf. Go there via {first}, then {second}.",
            "Route: {first} mark, {second} mark, shelf, table. Bring the {can} can.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("fetch_from_shelf", seed, layout), layout == 1
        colors, side = draw.colors(8), draw.one_of((-1, 1))
        lowest = draw.between(0.2, 0.3)
        boards = (lowest, (lowest + 1.0) / 2, 1.0)
        shelf = make_shelf("shelf", (2.6, draw.around(0, 0.5)), boards)
        table = make_table((draw.around(0.8, 0.3), side * 2.0), yaw=side * math.pi / 2)
        swing = 1.2 if is_hard else 0.5
        marks = [
            paint_area(
                name, (draw.around(x, 0.2), -side * draw.between(0, swing)), (0.5, 0.5), color
            )
            for name, x, (_, color) in zip(MARKS, (-0.3, 0.9), colors[:2], strict=True)
        ]
        slots = [(left, height) for left in (-0.24, 0.03, 0.3) for height in boards]
        cans = []
        for index, (left, height) in enumerate(draw.some_of(slots, 6 if is_hard else 3)):
            x, y, _ = shelf.position
            spot = (x - draw.between(0.07, 0.1), y + draw.around(left, 0.02), height)
            cans.append(
                make_can(f"other_can_{index}" if index else "can", spot, colors[2 + index][1])
            )
        return Scene(
            [*make_room((6.0, 6.0, 2.8)), shelf, *table, *marks, *cans],
            subject="can",
            destination="table_top",
            robot_start=(draw.between(-1.8, -1.4), draw.around(0, 0.5), 0.0),
            robot_start_yaw=draw.around(0, 1.5 if is_hard else 0.4),
            facts={"first": colors[0][0], "second": colors[1][0], "can": colors[2][0]},
        )

    def instruction(self, scene: Scene) -> str:
        wording = (
            "Walk over the {first} mark and then the {second} one, take the {can} can from the "
            "shelf, and stand it on the table."
        )
        return wording.format_map(scene.facts)

    def rules(self) -> str:
        return (
            "Two squares are painted on the floor. Bring the pelvis over each, in the named order, "
            "before you touch the named can, whose board is 0.2 to 1 m high. Leave it "
            "upright and at rest on the table, 0.7 m high, with no hand on it. It may not fall "
            "more than 3 cm from the hand."
        )

    def hints(self) -> str:
        return skills.SIDE_GRASP_HINT

    def judge(self, scene: Scene) -> Goal:
        route = in_order(*(near(ROBOT, mark, 0) for mark in MARKS))
        too_early = "too_early", "a hand touched the can before both marks were passed"
        return Goal(
            scene,
            stages=[
                *(Stage(mark, 10, near(ROBOT, mark, 0)) for mark in MARKS),
                Stage("taken", 30, all_of(held("can"), near("can", "shelf", 0.2))),
                Stage("over_table", 25, over("can", "table")),
            ],
            done=all_of(
                on("can", "table"), put_down("can"), upright("can"), at_rest("can"), released("can")
            ),
            always=[saying(any_of(route, released("can")), *too_early)],
        )

    def solve(self, robot: skills.Robot) -> None:
        for mark in MARKS:
            skills.walk_over(robot, mark)
        skills.pick(robot, "can", out_of="shelf")
        skills.place(robot, "can", "table", at=skills.free_spot(robot, "table"))
