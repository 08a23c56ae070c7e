"""One pick and one placement, among other things."""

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
    make_cup,
    make_room,
    make_table,
    skills,
    spot_on,
)
from t09_sim.tasks.predicates import (
    HAND,
    all_of,
    at_rest,
    lifted,
    near,
    on,
    over,
    put_down,
    released,
    upright,
)

THINGS = {"can": make_can, "cup": make_cup, "block": make_block, "ball": make_ball}


class PlaceObject(Task):
    """Stand the named thing from a cluttered table upright on a tray."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=50, steps=2000)
    may_vary = MayVary(
        objects="object",
        table="table",
        distractors="table",
        search=True,
        language=[
            "Put the {thing} on the tray, the right way up.",
            "The tray is missing the {thing}. Set it there.",
            "Move the {thing} onto the tray, and do not tip it over.",
            "Please serve the {thing} on the tray.",
            "Of all that is on the table, only the {thing} belongs on the tray.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("place_object", seed, layout), layout == 1
        table = make_table((1.5, 0), (0.7, 1.4), height=draw.between(0.66, 0.76))
        top, side, count = table[0], draw.one_of((-1, 1)), 6 if is_hard else 3
        (_, tray_color), *colors = draw.colors(count + 1)
        size = (0.18, 0.2, 0.02) if is_hard else (0.26, 0.32, 0.02)
        tray = make_bin("tray", spot_on(top, 0.17, -side * 0.45), size, tray_color)
        front = draw.some_of([(0.14, side * y) for y in (0.0, 0.26, 0.52)], 3)
        back = [(0.4, side * y) for y in (-0.1, 0.15, 0.4)]
        kinds = [draw.one_of(("can", "cup")), *(draw.one_of(list(THINGS)) for _ in colors[1:])]
        things = []
        for index, (inset, left) in enumerate([*front, *back][:count]):
            spot = spot_on(top, draw.around(inset, 0.03), draw.around(left, 0.03))
            name = f"other_object_{index}" if index else "object"
            things.append(THINGS[kinds[index]](name, spot, colors[index][1], draw.angle()))
        return Scene(
            [*make_room(shaded_by=top), *table, tray, *things],
            subject="object",
            destination="tray",
            robot_start=(draw.between(-0.6, 0.2), draw.around(0, 0.5), 0.0),
            robot_start_yaw=draw.around(0, 0.4),
            facts={"thing": f"{colors[0][0]} {kinds[0]}"},
        )

    def instruction(self, scene: Scene) -> str:
        return f"Stand the {scene.facts['thing']} upright on the tray."

    def rules(self) -> str:
        return (
            "Several things and a tray are on a table, 0.55 to 0.85 m high. "
            "Lift the named thing, and leave it upright "
            "and at rest on the tray, with no hand on it. It may not fall more than 3 cm from the "
            "hand."
        )

    def hints(self) -> str:
        return skills.TOP_GRASP_HINT

    def judge(self, scene: Scene) -> Goal:
        return Goal(
            scene,
            stages=[
                Stage("reached", 10, near(HAND, "object", 0.12)),
                Stage("lifted", 30, lifted("object", 0.02)),
                Stage("over_tray", 30, over("object", "tray")),
            ],
            done=all_of(
                on("object", "tray"),
                put_down("object"),
                upright("object"),
                at_rest("object"),
                released("object"),
            ),
        )

    def solve(self, robot: skills.Robot) -> None:
        skills.pick(robot, "object", to_stand=True)
        skills.place(robot, "object", "tray")
