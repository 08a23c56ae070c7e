"""The short task, for learning."""

from t09_sim.tasks import (
    Budget,
    Draws,
    Entity,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_button,
    make_room,
    skills,
)
from t09_sim.tasks.predicates import all_of, closed, opened, saying, touched

HEIGHT, FACE = 0.88, 1.0  # of the buttons' row, and the x of the panel's face


class PressButton(Task):
    """Press the named one of three buttons, from a step away."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=20, steps=500)
    may_vary = MayVary(
        language=[
            "Push the {color} button.",
            "Hit the button that is {color}.",
            "There are three buttons. The {color} one is the one to press.",
            "Could you give the {color} knob a push?",
            "Leave the {other} and {third} buttons alone, and press the remaining one.",
        ]
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("press_button", seed, layout), layout == 1
        *colors, (_, panel_color) = draw.colors(4)
        panel = Entity("panel", "box", (0.12, 0.7, 1.15), (FACE + 0.06, 0, 0.575), panel_color)
        spacing, size, rise = (0.15, 0.05, 0.1) if is_hard else (0.2, 0.08, 0.0)
        places = draw.some_of([-spacing, 0.0, spacing], 3)
        buttons = [
            make_button(f"button_{index}", (FACE, y, draw.around(HEIGHT, rise)), color, size=size)
            for index, (y, (_, color)) in enumerate(zip(places, colors, strict=True))
        ]
        spread = 0.4 if is_hard else 0.1
        return Scene(
            [*make_room((5, 5, 2.8)), panel, *buttons],
            subject="button_0",
            destination="",
            robot_start=(draw.between(0.05 - spread, 0.1), draw.around(0, spread), 0.0),
            robot_start_yaw=draw.around(0, spread),
            facts={"color": colors[0][0], "other": colors[1][0], "third": colors[2][0]},
        )

    def instruction(self, scene: Scene) -> str:
        return f"Press the {scene.facts['color']} button."

    def rules(self) -> str:
        return (
            f"A panel has three buttons, about {HEIGHT} m high. Push the named one in by 1 cm with "
            "a hand, which takes 4 N, and finish. Pressing another one loses the episode."
        )

    def hints(self) -> str:
        return skills.FIST_HINT

    def judge(self, scene: Scene) -> Goal:
        pressed = all_of(opened("button_0", 0.01), touched("button_0"))
        left_alone = all_of(closed("button_1", 0.01), closed("button_2", 0.01))
        return Goal(
            scene,
            stages=[
                Stage(
                    "touched",
                    40,
                    saying(touched("button_0"), "not_touched", "no hand touched the button"),
                ),
                Stage(
                    "pressed", 50, saying(pressed, "not_pressed", "the button was not pushed in")
                ),
            ],
            done=all_of(),
            always=[saying(left_alone, "wrong_button", "another button was pressed")],
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.press(robot, "button_0", lets_go=False)  # no camera would show when to
