"""Three crouches, in an order of the agent's choice."""

import math

from t09_sim.tasks import (
    Budget,
    Draws,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_ball,
    make_bin,
    make_block,
    make_can,
    make_room,
    skills,
)
from t09_sim.tasks.predicates import (
    all_of,
    any_of,
    inside,
    lifted,
    put_down,
    released,
    saying,
    standing,
)

TOYS = ("toy_1", "toy_2", "toy_3")
BOX = (0.45, 0.45, 0.32)


class TidyUp(Task):
    """Put three things from the floor into a box, in any order."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=130, steps=9000)
    may_vary = MayVary(
        objects=TOYS,
        search=True,
        language=[
            "Clear the floor: all three toys go into the {box} box.",
            "Pick up after me, and use the {box} crate.",
            "Nothing should be left lying about. There is a {box} box for it.",
            "Collect the {toys} in the box.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("tidy_up", seed, layout), layout == 1
        (box_name, box_color), *colors = draw.colors(4)
        box = make_bin("box", (1.0, 0, 0), BOX, box_color, draw.angle(), wall=0.012)
        makers = {"ball": make_ball, "block": make_block} | ({"can": make_can} if is_hard else {})
        toys, names = [], []
        for name, bearing, (word, color) in zip(TOYS, (-1.5, 0, 1.5), colors, strict=True):
            turn, far = (
                math.pi + draw.around(bearing, 0.25),
                draw.between(1.1, 2.0 if is_hard else 1.3),
            )
            spot, kind = (
                (1 + far * math.cos(turn), far * math.sin(turn), 0),
                draw.one_of(list(makers)),
            )
            toys.append(makers[kind](name, spot, color, draw.angle()))
            names.append(f"{word} {kind}")
        return Scene(
            [*make_room(), box, *toys],
            subject=TOYS[0],
            destination="box",
            robot_start=(draw.between(-2.0, -1.7), draw.around(0, 0.6), 0.0),
            robot_start_yaw=draw.around(0, 0.4),
            facts={"box": box_name, "toys": "{}, the {} and the {}".format(*names)},
        )

    def instruction(self, scene: Scene) -> str:
        return "Put the {toys} into the {box} box.".format_map(scene.facts)

    def rules(self) -> str:
        return (
            f"Three toys lie on the floor, around an open box that is {BOX[2]} m high. Leave all "
            "of them in it, with no hand on them, and stand up. None may fall more than 0.45 m "
            "from the hand, so crouch to let go."
        )

    def hints(self) -> str:
        return skills.FLOOR_GRASP_HINT

    def judge(self, scene: Scene) -> Goal:
        stowed = [inside(name, "box") for name in TOYS]
        pairs = [all_of(stowed[first], stowed[first - 1]) for first in range(3)]
        return Goal(
            scene,
            stages=[
                Stage("lifted", 10, any_of(*(lifted(name) for name in TOYS))),
                Stage("one_in", 20, any_of(*stowed)),
                Stage("two_in", 25, saying(any_of(*pairs), "not_inside", "one toy is in the box")),
                Stage("three_in", 25, all_of(*stowed)),
            ],
            done=all_of(
                *stowed,
                *(all_of(put_down(name, 0.45), released(name)) for name in TOYS),
                standing(),
            ),
        )

    def solve(self, robot: skills.Robot) -> None:
        for name in TOYS:
            skills.pick(robot, name)
            skills.put_into(robot, name, "box")
        sight = skills.Sight(robot)
        for name in TOYS:
            if sight["box"].outside_by(sight[name].position) > 0:  # it slipped out on the way
                skills.pick(robot, name)
                skills.put_into(robot, name, "box")
