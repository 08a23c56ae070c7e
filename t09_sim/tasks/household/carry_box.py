"""Both hands on one load, through a walk."""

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
    make_carton,
    make_room,
    make_table,
    paint_square,
    skills,
    spot_on,
)
from t09_sim.tasks.predicates import (
    all_of,
    at_rest,
    held,
    lifted,
    off,
    on,
    over,
    put_down,
    released,
    touched,
    upright,
)

EDGE = 0.25


class CarryBox(Task):
    """Carry a 25 cm box of 1 kg in both hands, from one table to another."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=45, steps=2500)
    forces = Forces(reach=60)
    may_vary = MayVary(
        distractors="table",
        search=True,
        language=[
            "Take the parcel over to the other table.",
            "Use both hands to move the {color} carton onto the {mark} mark.",
            "That box belongs on the {mark} square. Lift it across.",
            "Bring the {color} package to the table with the {mark} patch.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("carry_box", seed, layout), layout == 1
        (color_name, color), (mark_name, mark_color) = draw.colors(2)
        spread = 0.1 if is_hard else 0.02
        first = make_table((1.5, 0), (0.7, 1.4), height=draw.around(0.72, spread))
        turn = draw.one_of((-1, 1)) * (
            draw.between(2.0, 3.1) if is_hard else draw.between(1.2, 1.8)
        )
        far = draw.between(2.2, 2.8) if is_hard else draw.between(2.0, 2.3)
        center = (far * math.cos(turn) - 0.3, far * math.sin(turn))
        second = make_table(center, height=draw.around(0.72, spread), yaw=turn, name="desk")
        spot = spot_on(first[0], draw.between(0.14, 0.17), draw.around(0, 0.15))
        box = make_carton("box", spot, color, draw.around(0, 2 * spread), EDGE)
        goal = spot_on(second[0], 0.17, draw.around(0, 0.25))
        mark = paint_square("mark", goal, 0.2 if is_hard else 0.3, mark_color, turn)
        return Scene(
            [*make_room(shaded_by=first[0]), *first, *second, mark, box],
            subject="box",
            destination="mark",
            robot_start=(draw.between(-0.3, 0.2), draw.around(0, 0.3), 0.0),
            robot_start_yaw=draw.around(0, 0.4),
            facts={"color": color_name, "mark": mark_name},
        )

    def instruction(self, scene: Scene) -> str:
        return "Carry the {color} box to the {mark} mark on the other table.".format_map(
            scene.facts
        )

    def rules(self) -> str:
        return (
            f"A box of {EDGE} m and 1 kg stands on a table. Another table, to one side or behind "
            "you, has a square mark. Each is 0.62 to 0.82 m high. Lift the box in both hands, and "
            "leave it upright and at rest with its middle over the mark, with no hand on it. It "
            "may not fall more than 3 cm from the hands. If it touches the floor, the episode is "
            "lost."
        )

    def hints(self) -> str:
        return skills.CARRY_HINT

    def judge(self, scene: Scene) -> Goal:
        in_both_hands = all_of(held("box"), touched("box", hands=2))
        return Goal(
            scene,
            stages=[
                Stage("gripped", 10, touched("box", hands=2)),
                Stage("lifted", 25, all_of(lifted("box", 0.02), in_both_hands)),
                Stage("carried", 35, all_of(over("box", "desk"), in_both_hands)),
            ],
            done=all_of(
                on("box", "mark"), put_down("box"), upright("box"), at_rest("box"), released("box")
            ),
            always=[off("box", "floor")],
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.carry(robot, "box", "desk", "mark")
