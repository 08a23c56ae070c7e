"""Parts, joints and meshes, on every engine. Each is held to the exact solution of its motion."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from support.models import SCANNED, needs_scans, write_cup
from support.pixels import color_mask, pixel_error
from t09_sim.common.geometry import norm
from t09_sim.env.episode import Episode, make_setup
from t09_sim.robot.requests import Request
from t09_sim.tasks import Entity, Joint, Part, Scene, make_bin, make_cabinet, make_room, make_table

RED, YELLOW = (0.85, 0.08, 0.08), (0.95, 0.88, 0.08)
STILL = np.zeros(3)
SPRUNG = Joint("hinge", (0, 0, 1), (-2, 2), (0, 0.4, 0), damping=1.0, stiffness=4.0, start=1.0)
WEIGHED_DOWN = Joint("slide", (0, 0, -1), (0, 0.3), friction=12.0)


@pytest.fixture(params=["mujoco", pytest.param("isaaclab", marks=pytest.mark.isaaclab)])
def engine(request):
    name = "simulation" if request.param == "mujoco" else "isaac_simulation"
    return request.getfixturevalue(name)


@pytest.fixture(scope="module")
def things(tmp_path_factory):
    """All in one scene, since Isaac Lab takes seconds to build one."""
    file = write_cup(tmp_path_factory.mktemp("cup"))
    hammer = [Part("box", (0.3, 0.03, 0.03)), Part("box", (0.06, 0.12, 0.06), (0.18, 0, 0))]
    entities = [
        *make_cabinet("chest", (-2, 2), yaw=0.5, opened=0.05),
        Entity("cube", "box", (0.04,) * 3, (-2, 2, 0.665), RED, mass=0.02),
        Entity("door", "box", (0.04, 0.8, 1), (-2, -2, 0.5), YELLOW, mass=10, joint=SPRUNG),
        Entity("held_up", "box", (0.1,) * 3, (-3, 0, 1), RED, mass=1, joint=WEIGHED_DOWN),
        Entity("too_heavy", "box", (0.1,) * 3, (-3, 1, 1), RED, mass=4, joint=WEIGHED_DOWN),
        Entity.from_file("cup", file, (0.9, 0.2, 0.002), mass=0.2),
        Entity("die", "box", (0.02,) * 3, (0.9, 0.2, 0.05), (0.3,) * 3, mass=0.01),
        make_bin("bin", (1.2, -0.4, 0), color=YELLOW),
        Entity(
            "roller", "cylinder", (0.06, 0.06, 0.2), (2, 3, 0.031), RED, mass=0.2, roll=math.pi / 2
        ),
        Entity.from_parts("hammer", hammer, (-1, -1, 0.035), mass=0.5),
        Entity(
            "panel",
            "box",
            (0.1, 0.1, 0.1),
            (1.0, 0.6, 0.1),
            RED,
            mass=1,
            joint=Joint("slide", (1, 0, 0), (0, 1), friction=5.0, start=0.3),
        ),
    ]
    return Scene([*make_room(), *entities], "", "", (0, 0, 0))


def begin(engine, scene):
    episode = Episode(engine, replace(make_setup(engine, 0, 0), scene=scene.as_stored()))
    episode.begin()
    return episode


def follow(episode, name, steps):
    positions = []
    for _ in range(steps):
        episode.drive(None)
        positions.append(episode.scene_state.joints[name].position)
    return np.array(positions)


def test_a_pushed_drawer_goes_as_far_as_friction_and_damping_let_it(engine, things):
    episode = begin(engine, things)
    drawer = things["chest_drawer_0"]
    push = drawer.pose.rotation @ [-1.0, 0, 0]
    for name in ("chest_drawer_0", "cube"):
        engine.backend.set_motion(name, push, STILL)
    # m v' = -3 - 5 v, from 1 m/s to rest
    exact = 1.52 / 5 * (1 - 3 / 5 * math.log(1 + 5 / 3))
    assert follow(episode, "chest_drawer_0", 25)[-1] - 0.05 == pytest.approx(exact, rel=0.1)
    objects = episode.scene_state.objects
    assert objects["cube"].contacts == ("chest_drawer_0",)
    assert objects["chest_drawer_0"].contacts == ("cube",)


def test_a_sprung_door_swings_as_its_equation_says(engine, things):
    episode = begin(engine, things)
    inertia, then = 10 * (0.8**2 / 3 + 0.04**2 / 12), episode.scene_state.joints["door"]
    times = np.arange(1, 76) / 25
    exact = solve_ivp(
        lambda _, y: (y[1], -(4 * y[0] + y[1]) / inertia),
        (0, 3),
        (then.position, then.velocity),
        t_eval=times,
        rtol=1e-8,
    ).y[0]
    assert then.position < 0.9 and exact.min() < -0.4
    assert follow(episode, "door", 75) == pytest.approx(exact, abs=0.03)


def test_a_joint_neither_creeps_below_its_friction_nor_passes_its_limit(engine, things):
    episode = begin(engine, things)
    assert follow(episode, "held_up", 50).max() < 0.001
    assert episode.scene_state.joints["too_heavy"].position == pytest.approx(0.3, abs=0.002)


def test_things_rest_on_their_parts_and_a_mesh_is_hollow(engine, things):
    episode = begin(engine, things)
    follow(episode, "door", 25)
    objects = episode.scene_state.objects
    for name, height in {"cup": 0.05, "roller": 0.03}.items():
        assert objects[name].pose.position[2] == pytest.approx(height, abs=0.002), name
    assert objects["die"].pose.position[2] == pytest.approx(0.02, abs=0.006)
    assert (objects["die"].contacts, objects["cup"].contacts) == (("cup",), ("die", "floor"))
    assert objects["hammer"].contacts == ("floor",)
    assert max(norm(objects[name].velocity) for name in ("cup", "die", "hammer")) < 0.01


def test_a_mesh_slides_as_far_as_its_friction_lets_it(engine, things):
    slippery = replace(things["cup"], friction=replace(things["cup"].friction, sliding=0.3))
    episode = begin(engine, Scene([*make_room(), slippery], "cup", "", (0, 0, 0)))
    engine.backend.set_motion("cup", np.array([1.0, 0, 0]), STILL)
    episode.execute('{"duration": 0.6}')
    slid = episode.scene_state.objects["cup"].pose.position[0] - 0.9
    assert slid == pytest.approx(1 / (2 * 0.3 * 9.81), rel=0.12)


def test_parts_joints_and_pictures_are_drawn_where_they_are(engine, things):
    episode = begin(engine, things)
    image, pose = engine.backend.render()["cam_head"], episode.camera_poses()["cam_head"]
    for color, point, tolerance in (
        ("yellow", (1.2, -0.4, 0.025), 6),
        ("red", (1.3, 0.6, 0.1), 3),
        ("green", (0.9, 0.2, 0.08), 10),
    ):
        local = pose.to_local(point)
        assert pixel_error(image, color, engine.cameras[0].intrinsics, local) < tolerance, color
    assert color_mask(image, "purple").sum() > 100


@needs_scans
def test_the_scanned_mug_holds_a_cube_of_2_cm(engine):
    mug = Entity.from_file("mug", SCANNED / "mug/textured.obj", (0, 0, 0), mass=0.118)
    mug = mug.standing_on((1, 0, 0))
    cube = Entity("cube", "box", (0.02,) * 3, (0.99, 0, 0.12), RED, mass=0.01)
    episode = begin(engine, Scene([*make_room(), mug, cube], "cube", "mug", (0, 0, 0)))
    episode.execute('{"duration": 1}')
    state = episode.scene_state.objects["cube"]
    assert state.contacts == ("mug",) and state.pose.position[2] < 0.025
    assert norm(state.velocity) < 0.01 and episode.scene_state.objects["mug"].pose.tilt < 0.05


@pytest.mark.parametrize("mass", [0, 50])
def test_a_contact_names_the_link_the_thing_and_its_part(engine, mass):
    parts = [
        Part("box", (0.3, 1.0, 0.7), (0.3, 0, 0.35)),
        Part("box", (0.3, 0.3, 0.3), (0, -0.3, 0.85), name="knob"),
    ]
    stand = Entity.from_parts("stand", parts, (0.6, 0, 0), mass=mass)
    table = make_table((0.2, 0.85), height=0.95, thickness=0.2)
    episode = begin(engine, Scene([*make_room(), stand, *table], "", "", (0, -0.13, 0)))
    assert episode.scene_state.robot_contacts == ()
    found = set()
    for arm, way in (("right", [0.2, 0.05, 0]), ("left", [0, 0.2, 0])):
        for _ in episode.run(Request.from_fields({"kind": "eef", "arm": arm, "dpos": way})):
            found |= set(episode.scene_state.robot_contacts)
    sides = {(it.link.partition("_")[0], it.entity, it.part) for it in found}
    assert sides == {("right", "stand", "knob"), ("left", "table", "table_top")}
    assert {it.link for it in found} <= set(engine.description.links)
