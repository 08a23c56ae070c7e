"""For each household task: ways to almost do it, each with the class of failure that it is."""

import numpy as np

from t09_sim.tasks import skills
from t09_sim.tasks.skills.basics import UP, shift

NEAR_MISSES = {}


def near_miss(task, failure):
    def register(act):
        NEAR_MISSES[f"{task}-{act.__name__}"] = task, act, failure
        return act

    return register


def facts(robot):
    return robot.truth().scene.facts


def drop_onto(robot, name, point, height=0.07):
    """As `place`, but it lets go too high."""
    table = skills.Sight(robot)["table"]
    skills.place(robot, name, "table", at=np.array([*point[:2], point[2] + height]))
    assert table.outside_by(skills.Sight(robot)[name].position) < 0


@near_miss("press_button", "wrong_button")
def another_one_first(robot):
    skills.press(robot, "button_1")
    skills.press(robot, "button_0")


@near_miss("press_button", "not_touched")
def only_pointing(robot):
    x, y, z = skills.Sight(robot)["button_0"].position
    robot.go_to(0.5, y + 0.17, 0)
    robot.reach(right={"position": (x - 0.22, y, z), "rpy": (0, 0, 0)}, frame="world")


@near_miss("go_to_place", "not_near")
def another_place(robot):
    sight = skills.Sight(robot)
    in_far_room = (it for it in sight.entities.values() if it.parts and it.position[0] > 0)
    skills.walk_near(robot, next(it.name for it in in_far_room if it.name != facts(robot)["place"]))


@near_miss("go_to_place", "touched")
def bumping_into_it(robot):
    place = facts(robot)["place"]
    skills.walk_near(robot, place)
    robot.go_to(0.5, 0, 0, frame="base")
    skills.walk_near(robot, place)


@near_miss("place_object", "not_near")
def another_thing(robot):
    skills.pick(robot, "other_object_1")
    skills.place(robot, "other_object_1", "tray")


@near_miss("place_object", "dropped")
def dropped_onto_the_tray(robot):
    skills.pick(robot, "object")
    drop_onto(robot, "object", skills.Sight(robot)["tray"].position, 0.05)


@near_miss("stack_blocks", "not_on")
def in_another_order(robot):
    for block, below in (("top_block", "bottom_block"), ("middle_block", "top_block")):
        skills.pick(robot, block)
        skills.place(robot, block, below)


@near_miss("stack_blocks", "not_on")
def the_last_one_still_held(robot):
    skills.pick(robot, "middle_block")
    skills.place(robot, "middle_block", "bottom_block")
    skills.pick(robot, "top_block")


@near_miss("fetch_from_shelf", "too_early")
def marks_in_the_wrong_order(robot):
    skills.walk_to(
        robot, np.array([-0.3, 1.2 * np.sign(skills.Sight(robot)["table"].position[1])]), 0
    )
    skills.walk_over(robot, "second_mark")
    skills.pick(robot, "can", out_of="shelf")
    skills.place(robot, "can", "table", at=skills.free_spot(robot, "table"))


@near_miss("fetch_from_shelf", "not_held")
def the_wrong_can(robot):
    skills.walk_over(robot, "first_mark")
    skills.walk_over(robot, "second_mark")
    skills.pick(robot, "other_can_1", out_of="shelf")
    skills.place(robot, "other_can_1", "table", at=skills.free_spot(robot, "table"))


@near_miss("tidy_up", "not_inside")
def one_left_out(robot):
    for name in ("toy_3", "toy_1"):
        skills.pick(robot, name)
        skills.put_into(robot, name, "box")


@near_miss("tidy_up", "dropped")
def one_thrown_in(robot):
    for name in ("toy_1", "toy_2"):
        skills.pick(robot, name)
        skills.put_into(robot, name, "box")
    skills.pick(robot, "toy_3")
    side, box = skills.Sight(robot).hand_on("toy_3"), skills.Sight(robot)["box"]
    skills.walk_to(robot, box.pose.apply((-0.55, 0, 0)), box.yaw)
    above = {"position": (*box.pose.apply((-0.08, 0, 0))[:2], 0.7)}
    robot.reach(**{side: above}, frame="world", point="grasp")
    robot.hand(side, 0)
    robot.base(duration=1)


@near_miss("carry_box", "not_lifted")
def pushed_and_not_carried(robot):
    x, y, z = skills.Sight(robot)["box"].position
    for side in ("left", "right"):
        robot.hand(side, 1)
    robot.reach({"position": (0.1, 0.2, z)}, {"position": (0.1, -0.2, z)})
    skills.walk_to(robot, np.array([x - 0.47, y]), 0)
    for ahead in (0.18, 0.3):
        robot.reach({"position": (ahead, 0.12, z)}, {"position": (ahead, -0.12, z)})
    assert skills.Sight(robot)["box"].position[0] > x + 0.03


@near_miss("carry_box", "dropped")
def dropped_onto_the_mark(robot):
    reach = robot.reach

    def reach_no_lower(left=None, right=None, **options):
        """From the second table on, the box stays 6 cm too high."""
        sight = skills.Sight(robot)
        if sight["desk"].distance_to(sight["box"].position) < 0.2:
            lowest = sight["desk"].surface[2] + 0.19
            for target in (left, right):
                target["position"] = [*target["position"][:2], max(target["position"][2], lowest)]
        return reach(left, right, **options)

    robot.reach = reach_no_lower
    skills.carry(robot, "box", "desk", "mark")


@near_miss("push_cart", "not_near")
def only_nudged(robot):
    skills.walk_to(robot, np.array([-1.5, 0]), 0)
    robot.go_to(-1.1, 0, 0)


@near_miss("push_cart", "not_within")
def pushed_too_far(robot):
    skills.push_into(robot, "cart", "bay")
    robot.go_to(0.65, 0, 0, frame="base")


@near_miss("open_door", "not_through")
def only_into_the_doorway(robot):
    skills.push_through(robot, "door", beyond=0.5)


@near_miss("open_door", "not_standing")
def crouching_in_the_next_room(robot):
    skills.push_through(robot, "door")
    robot.squat(0.4)


def named_drawer(robot, *, other=False):
    return f"cabinet_drawer_{int((facts(robot)['drawer'] == 'lower') != other)}"


def store(robot, drawer):
    skills.pull(robot, drawer, 0.3)
    skills.pick(robot, "object")
    skills.put_into(robot, "object", drawer)


@near_miss("store_in_drawer", "not_closed")
def drawer_left_open(robot):
    store(robot, named_drawer(robot))


@near_miss("store_in_drawer", "not_opened")
def in_the_other_drawer(robot):
    store(robot, named_drawer(robot, other=True))
    skills.push(robot, named_drawer(robot, other=True))


@near_miss("serve_drink", "not_closed")
def cabinet_left_open(robot):
    skills.pull(robot, "cupboard_door", 1.65)
    skills.pick(robot, "can", out_of="cupboard")
    skills.place(robot, "can", "table", at=skills.free_spot(robot, "table"))


@near_miss("serve_drink", "not_carried")
def can_kept_in_the_hand(robot):
    skills.pull(robot, "cupboard_door", 1.65)
    skills.pick(robot, "can", out_of="cupboard")
    shift(robot, "right", 0.05 * UP)
    skills.push(robot, "cupboard_door")
