"""A walk against a load."""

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
    make_cart,
    make_room,
    paint_area,
    skills,
)
from t09_sim.tasks.predicates import all_of, at_rest, near, over, touched, upright, within


class PushCart(Task):
    """Push a cart of 8 kg into a marked bay."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=35, steps=1500)
    forces = Forces(reach=30, walk=80)
    may_vary = MayVary(
        search=True,
        language=[
            "Park the trolley on the {bay} patch.",
            "Wheel the {cart} cart forwards, until it is wholly on the {bay} area.",
            "The trolley is in the way. It belongs in the {bay} bay.",
            "Could you roll that cart onto the {bay} marking?",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("push_cart", seed, layout), layout == 1
        (cart_name, cart_color), *colors = draw.colors(3)
        cart = make_cart("cart", (-0.5, 0, 0), cart_color, draw.around(0, 0.1))
        far, turn = draw.between(1.6, 2.2), draw.around(0, 0.15)
        if is_hard:
            far, turn = draw.between(2.2, 2.8), draw.one_of((-1, 1)) * draw.between(0.25, 0.45)
        size = (1.1, 1.0) if is_hard else (1.2, 1.1)
        others = turn - math.copysign(1.4 / far, turn)
        bays = [
            paint_area(name, (far * math.cos(way) - 0.5, far * math.sin(way)), size, color, way)
            for name, way, (_, color) in zip(
                ("bay", "other_bay"), (turn, others), colors, strict=True
            )
        ]
        return Scene(
            [*make_room(), *bays, cart],
            subject="cart",
            destination="bay",
            robot_start=(draw.between(-2.4, -1.9), draw.around(0, 0.5), 0.0),
            robot_start_yaw=draw.around(0, 0.4),
            facts={"cart": cart_name, "bay": colors[0][0]},
        )

    def instruction(self, scene: Scene) -> str:
        return f"Push the cart into the {scene.facts['bay']} bay."

    def rules(self) -> str:
        return (
            "A cart of 8 kg rolls any way at a push of 10 N. Its grip is a board 0.87 m high. Push "
            "it with the hands, and leave all of it, seen from above, within the named bay, "
            "upright and at rest."
        )

    def hints(self) -> str:
        return skills.CART_HINT

    def judge(self, scene: Scene) -> Goal:
        return Goal(
            scene,
            stages=[
                Stage("gripped", 15, touched("cart")),
                Stage("near_bay", 25, all_of(near("cart", "bay", 0.6), touched("cart"))),
                Stage("in_bay", 30, over("cart", "bay")),
            ],
            done=all_of(within("cart", "bay"), upright("cart"), at_rest("cart")),
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.push_into(robot, "cart", "bay")
