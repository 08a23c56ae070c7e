"""Two placements that have to be exact."""

from t09_sim.tasks import (
    Budget,
    Draws,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_block,
    make_room,
    make_table,
    skills,
    spot_on,
)
from t09_sim.tasks.predicates import all_of, any_of, at_rest, lifted, on, put_down, released

BOTTOM, MIDDLE, TOP = BLOCKS = ("bottom_block", "middle_block", "top_block")


class StackBlocks(Task):
    """Stack three blocks in a named order."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=70, steps=3000)
    may_vary = MayVary(
        objects=BLOCKS,
        table="table",
        distractors="table",
        search=True,
        language=[
            "Build a tower: {bottom} at the bottom, then {middle}, then {top}.",
            "From the top down, the stack should be {top}, {middle}, {bottom}.",
            "The {middle} cube goes between the {top} one above and the {bottom} one below.",
            "Pile the blocks up on the {bottom} one, with {middle} next and {top} last.",
            "I want {top} on {middle} on {bottom}.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("stack_blocks", seed, layout), layout == 1
        table = make_table((1.5, 0), (0.7, 1.4), height=draw.between(0.66, 0.76))
        spacing, edge, turn = (0.45, 0.05, 0.78) if is_hard else (0.24, 0.06, 0.3)
        colors, places = draw.colors(3), draw.some_of([-spacing, 0.0, spacing], 3)
        blocks = []
        for name, (_, color), left in zip(BLOCKS, colors, places, strict=True):
            spot = spot_on(table[0], draw.between(0.11, 0.17), draw.around(left, 0.03))
            blocks.append(make_block(name, spot, color, draw.around(0, turn), edge))
        return Scene(
            [*make_room(shaded_by=table[0]), *table, *blocks],
            subject=TOP,
            destination=BOTTOM,
            robot_start=(draw.between(-0.4, 0.2), draw.around(0, 0.4), 0.0),
            robot_start_yaw=draw.around(0, 0.4),
            facts={"bottom": colors[0][0], "middle": colors[1][0], "top": colors[2][0]},
        )

    def instruction(self, scene: Scene) -> str:
        wording = "Put the {middle} block on the {bottom} one, and the {top} block on top."
        return wording.format_map(scene.facts)

    def rules(self) -> str:
        return (
            "Three blocks of about 0.06 m lie on a table, 0.55 to 0.85 m high. "
            "Leave them there as one stack in the named order, at "
            "rest, with no hand on them. The upper two may not fall more than 3 cm from "
            "the hand."
        )

    def hints(self) -> str:
        return skills.TOP_GRASP_HINT

    def judge(self, scene: Scene) -> Goal:
        return Goal(
            scene,
            stages=[
                Stage("lifted", 15, any_of(*(lifted(name, 0.02) for name in BLOCKS))),
                Stage("two_high", 35, on(MIDDLE, BOTTOM)),
                Stage("three_high", 30, all_of(on(MIDDLE, BOTTOM), on(TOP, MIDDLE))),
            ],
            done=all_of(
                on(BOTTOM, "table"),
                on(MIDDLE, BOTTOM),
                on(TOP, MIDDLE),
                put_down(MIDDLE),
                put_down(TOP),
                *(all_of(at_rest(name), released(name)) for name in BLOCKS),
            ),
        )

    def solve(self, robot: skills.Robot) -> None:
        for block, below in ((MIDDLE, BOTTOM), (TOP, MIDDLE)):
            skills.pick(robot, block)
            skills.place(robot, block, below)
