import math
from dataclasses import replace

import numpy as np
import pytest

from support.models import write_cup
from t09_sim.common.geometry import Pose, rotation_from_rpy
from t09_sim.env.observations import state_at_rest
from t09_sim.scene.joints import read_joints, state_on_joint
from t09_sim.tasks import (
    Entity,
    Goal,
    JointState,
    ObjectState,
    Scene,
    Stage,
    make_bin,
    make_cabinet,
    make_door,
    make_room,
    make_table,
    paint_square,
)
from t09_sim.tasks import predicates as p
from t09_sim.tasks.config import Config
from t09_sim.tasks.judging import Scorer
from t09_sim.tasks.scene_checks import find_start_problems

RED, FINGER, STILL = (1, 0, 0), "right_hand_index_1_link", np.zeros(3)
DRAWER = "chest_drawer_0"


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    cup = Entity.from_file("cup", write_cup(tmp_path_factory.mktemp("cup")), (0, 2, 0), mass=0.1)
    entities = [
        *make_room(),
        *make_table((2, 0), name="desk"),
        paint_square("mark", (2, 0.4, 0.7), 0.2, RED),
        make_bin("bin", (2, -0.3, 0.7), yaw=0.6),
        *make_cabinet("chest", (-2, 0)),
        make_door("door", (0, -2)),
        cup,
        Entity("cube", "box", (0.04,) * 3, (2, 0, 0.72), RED, mass=0.05),
    ]
    return Scene(entities, "cube", "bin", (0, 0, 0))


@pytest.fixture(scope="module")
def state_of(scene):
    start = state_at_rest(Config.from_dict(), scene)

    def make(at=(2, 0, 0.72), touches=("desk",), roll=0, speed=0, step=0, **joints):
        pose = Pose.from_rotation(at, rotation_from_rpy([roll, 0, 0]))
        objects = start.objects | {"cube": ObjectState(pose, np.full(3, speed), STILL, touches)}
        for name, position in joints.items():
            objects[name] = state_on_joint(scene[name], JointState(position, 0), ())
        return replace(start, step=step, objects=objects, joints=read_joints(scene, objects))

    return make


IN_BIN = {"at": (2, -0.3, 0.726), "touches": ("bin",)}
IN_HAND = {"at": (2, -0.3, 0.9), "touches": (FINGER,)}


@pytest.mark.parametrize(
    ("predicate", "state", "failure"),
    [
        (p.on("cube", "desk"), {}, None),
        (p.on("cube", "desk"), {"at": (2, 0, 0.02), "touches": ("floor", "desk")}, "not_on"),
        (p.on("cube", "desk"), {"at": (2, 0, 0.722), "touches": (FINGER,)}, "not_on"),
        (p.on("cube", "desk"), IN_BIN, "not_on"),
        (p.on("cube", "mark"), {"at": (2.09, 0.4, 0.72)}, None),
        (p.on("cube", "mark"), {"at": (2.11, 0.4, 0.72)}, "not_on"),
        (p.on("cube", "mark"), {"at": (2, 0.4, 0.02), "touches": ("floor",)}, "not_on"),
        (p.over("cube", "bin"), IN_HAND, None),
        (p.over("cube", "bin"), {"at": (2, -0.3, 0.3)}, "not_carried"),
        (p.inside("cube", "bin"), IN_BIN, None),
        (p.inside("cube", "bin"), IN_HAND, "not_inside"),
        (p.inside("cube", "bin"), {"at": (2, -0.3, 0.77)}, "not_inside"),  # as high as the rim
        (p.inside("cube", "cup"), {"at": (0, 2, 0.03)}, None),
        (p.inside("cube", "cup"), {"at": (0.058, 2.058, 0.02)}, "not_inside"),  # within its box
        (p.inside("cube", DRAWER), {"at": (-2.35, 0, 0.663), DRAWER: 0.3}, None),
        (p.inside("cube", DRAWER), {"at": (-2.35, 0, 0.663)}, "not_inside"),
        (p.inside("cube", DRAWER), {"at": (-2, 0, 0.82)}, "not_inside"),
        (p.opened(DRAWER, 0.2), {DRAWER: 0.21}, None),
        (p.opened("door", 1), {"door": 0.9}, "not_opened"),
        (p.closed(DRAWER), {DRAWER: 0.02}, "not_closed"),
        (p.near(p.ROBOT, "desk", 1.66), {}, None),
        (p.near(p.ROBOT, "desk", 1.64), {}, "not_near"),
        (p.near("cube", "bin", 0.1), {}, "not_near"),
        (p.held("cube"), IN_HAND, None),
        (p.held("cube"), {"touches": ("desk", FINGER)}, "not_held"),
        (p.lifted("cube"), IN_HAND | {"touches": ()}, "not_lifted"),  # thrown
        (p.released("cube"), {"touches": ("desk", FINGER)}, "still_held"),
        (p.upright("cube"), {"roll": math.pi / 2}, "not_upright"),
        (p.at_rest("cube"), {"speed": 0.02}, "not_at_rest"),
        (p.any_of(p.held("cube"), p.on("cube", "desk")), {}, None),
        (p.all_of(p.on("cube", "desk"), p.held("cube")), {}, "not_held"),
    ],
)
def test_a_predicate_tells_a_near_miss(scene, state_of, predicate, state, failure):
    found = predicate.start(scene)(state_of(**state))
    assert (found and found.kind) == failure


def test_a_slope_bears_a_thing_and_does_not_contain_it(scene, state_of):
    ramp = Entity("ramp", "box", (1, 1, 0.1), (3, 3, 0.5), RED, roll=0.25)
    sloped = replace(scene, entities=[*scene.entities, ramp])
    state = state_of(ramp.pose.apply((0, 0, 0.07)), ("ramp",), roll=0.25)
    assert p.on("cube", "ramp").start(sloped)(state) is None
    assert p.inside("cube", "ramp").start(sloped)(state).kind == "not_inside"


@pytest.mark.parametrize(("height", "is_held"), [(0.03, True), (-0.02, False)])
def test_a_cup_is_held_with_a_load_in_it_and_not_while_it_stands_on_one(
    scene, state_of, height, is_held
):
    state = state_of((0, 2, height), ("cup",))
    state.objects["cup"] = replace(state.objects["cup"], contacts=("cube", FINGER))
    assert (p.held("cup").start(scene)(state) is None) == is_held


def test_in_order_counts_nothing_that_comes_early(scene, state_of):
    check = p.in_order(p.opened(DRAWER, 0.2), p.closed(DRAWER)).start(scene)
    said = [check(state_of(**{DRAWER: position})) for position in (0, 0.3, 0, 0.3)]
    assert [it and it.detail for it in said] == [
        "the chest drawer 0 is shut",
        "the chest drawer 0 is still 30.0 cm open",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("way", "score", "failure"),
    [
        ([IN_HAND, IN_BIN], 100, None),
        ([IN_BIN], 0, "not_lifted"),
        ([IN_HAND, {}], 40, "not_inside"),
    ],
)
def test_a_goal_needs_its_stages_too(scene, state_of, way, score, failure):
    goal = Goal(scene, p.inside("cube", "bin"), [Stage("lifted", 40, p.lifted("cube"))])
    scorer = Scorer(goal, 1)
    for step, each in enumerate(way):
        scorer.observe(state_of(**each, step=step))
    verdict = scorer.observe(
        replace(state_of(**way[-1], step=len(way)), end=True, end_reason="done")
    )
    assert (verdict.score, verdict.failure) == (score, failure)


def test_a_wrong_name_is_refused_with_the_right_one(scene):
    with pytest.raises(ValueError, match="did you mean 'desk'"):
        Goal(scene, p.on("cube", "dsk"))


@pytest.mark.parametrize(("x", "is_clear"), [(-2.0, True), (-2.2, False)])
def test_a_thing_may_start_in_a_drawer_but_not_in_its_wall(scene, x, is_clear):
    problems = list(find_start_problems(scene.moved("cube", (x, 0, 0.663))))
    assert problems == ([] if is_clear else [f"{DRAWER} and cube start inside each other"])


@pytest.mark.parametrize(("on_the_way", "failure"), [((FINGER, "cup"), None), ((), "dropped")])
def test_what_stays_in_the_hand_on_its_way_down_is_not_dropped(
    scene, state_of, on_the_way, failure
):
    check = p.put_down("cube").start(scene)
    check(state_of(at=(2, 0, 0.9), touches=(FINGER,)))
    for height in (0.8, 0.725):
        check(state_of(at=(2, 0, height), touches=on_the_way))
    found = check(state_of())
    assert (found and found.kind) == failure
