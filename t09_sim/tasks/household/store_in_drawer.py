"""A pull, a pick, a placement and a push."""

from t09_sim.tasks import (
    Budget,
    Draws,
    Forces,
    Goal,
    MayVary,
    Scene,
    Stage,
    Task,
    make_ball,
    make_block,
    make_cabinet,
    make_room,
    make_table,
    skills,
    spot_on,
)
from t09_sim.tasks.predicates import all_of, closed, inside, lifted, opened, put_down

DRAWERS = {"upper": "cabinet_drawer_0", "lower": "cabinet_drawer_1"}


class StoreInDrawer(Task):
    """Open the named drawer, put a thing in, and close it."""

    layouts = ("standard", "hard")
    has_usual_grasp = False
    budget = Budget(commands=100, steps=5400)
    forces = Forces(reach=35)
    may_vary = MayVary(
        objects="object",
        distractors="table",
        language=[
            "Stow the {thing} in the {drawer} drawer. Leave it shut.",
            "The {thing} should be out of sight, in the {drawer} drawer.",
            "Pull out the {drawer} drawer, lay the {thing} inside, and push it back in.",
            "Please put the {thing} away. It lives in the {drawer} drawer.",
        ],
    )

    def scene(self, seed: int, layout: int) -> Scene:
        draw, is_hard = Draws("store_in_drawer", seed, layout), layout == 1
        (color_name, color), (_, other_color), (_, cabinet_color) = draw.colors(3)
        friction = draw.between(8, 13) if is_hard else draw.between(3, 7)
        size = (0.45, 0.6, draw.between(0.86, 0.9))
        cabinet = make_cabinet("cabinet", (2, 0), size, 0, 2, friction, color=cabinet_color)
        side = draw.one_of((-1, 1))
        table = make_table(
            (0.6, side * 1.7) if is_hard else (2, side * 1.4),
            (0.6, 1.0),
            yaw=side * 1.57 if is_hard else 0,
        )
        kind, make = draw.one_of([("block", make_block), ("ball", make_ball)])
        here, there = (
            spot_on(table[0], draw.between(0.11, 0.17), draw.around(left, 0.08))
            for left in draw.some_of([-0.2, 0.2], 2)
        )
        things = [
            make("object", here, color, table[0].yaw + draw.around(0, 0.4)),
            make("other_object", there, other_color, draw.angle()),
        ]
        return Scene(
            [*make_room(shaded_by=table[0]), *cabinet, *table, *things],
            subject="object",
            destination="cabinet",
            robot_start=(draw.between(-0.2, 0.5), draw.around(0, 0.4), 0.0),
            robot_start_yaw=draw.around(0, 0.4),
            facts={"thing": f"{color_name} {kind}", "drawer": draw.one_of(list(DRAWERS))},
        )

    def instruction(self, scene: Scene) -> str:
        return "Put the {thing} into the {drawer} drawer, and close it.".format_map(scene.facts)

    def rules(self) -> str:
        return (
            "A cabinet has two drawers, which take up to 13 N to move, and come out by 0.33 m. "
            "Their handles are about 0.78 and 0.62 m high, and their floors 0.06 m lower. The "
            "named thing, of about 0.07 m, is on a table that is 0.7 m high. Leave it in the "
            "named drawer, and both drawers closed to within 1 cm. It may not fall more than 0.15 "
            "m from the hand."
        )

    def hints(self) -> str:
        into_drawer = (
            "To put it in, stand 0.5 m from a place 0.12 m behind the drawer's front, turn the "
            'palm to a pitch of 0.9, lower the point "grasp" 0.05 m below the rim, and open the '
            "hand to 0.3."
        )
        return "\n".join([skills.TOP_GRASP_HINT, skills.HANDLE_HINT, into_drawer, skills.FIST_HINT])

    def judge(self, scene: Scene) -> Goal:
        drawer = DRAWERS[scene.facts["drawer"]]
        return Goal(
            scene,
            stages=[
                Stage("opened", 25, opened(drawer, 0.04)),
                Stage("lifted", 20, lifted("object", 0.02)),
                Stage("inside", 30, inside("object", drawer)),
            ],
            done=all_of(
                inside("object", drawer),
                put_down("object", 0.15),
                *(closed(name) for name in DRAWERS.values()),
            ),
        )

    def solve(self, robot: skills.Robot) -> None:
        drawer = DRAWERS[robot.truth().scene.facts["drawer"]]
        skills.pull(robot, drawer, 0.3)
        skills.pick(robot, "object")
        skills.put_into(robot, "object", drawer)
        skills.push(robot, drawer)
