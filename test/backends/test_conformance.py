"""One suite for every engine."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.episodes import illegal_at_start, placement, watch
from support.pixels import color_mask, pixel_error
from support.processes import t09
from t09_sim.common.geometry import norm
from t09_sim.env.episode import Episode, make_setup
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.joints import ARMS, FORCE_GROUPS, HANDS, JOINT_NAMES
from t09_sim.robot.signals import Gains, JointCommand
from t09_sim.scene.entities import Entity, Friction
from t09_sim.scene.scene import CameraFlaws

BACKENDS = ["mujoco", pytest.param("isaaclab", marks=pytest.mark.isaaclab)]
STIR = [
    {"vx": 0.2, "wz": -0.1, "duration": 1.5},
    {"kind": "eef", "arm": "right", "dpos": [0.05, 0, 0.08], "drpy": [0, 0.25, 0]},
    {"kind": "hand", "side": "left", "close": 0.7},
]


@pytest.fixture(params=BACKENDS)
def engine(request):
    return request.getfixturevalue(
        "simulation" if request.param == "mujoco" else "isaac_simulation"
    )


def start(engine, seed=0, layout=0, commands=(), ball_start=None, **changes):
    setup = make_setup(engine, seed, layout)
    scene = setup.scene.moved("ball", ball_start) if ball_start else setup.scene
    episode = Episode(engine, replace(setup, scene=replace(scene, **changes)))
    episode.begin()
    for command in commands:
        assert episode.execute(json.dumps(command)).feedback.ok
    return episode


def urdf_pose(description, body, link):
    """Straight from the URDF's joints, with none of the product's kinematics."""
    joint = next((each for each in description.joints.values() if each.child == link), None)
    if joint is None:
        return body.pelvis.position, body.pelvis.rotation
    position, rotation = urdf_pose(description, body, joint.parent)
    turn = (
        np.zeros(3)
        if joint.axis is None
        else joint.axis * body.joint_positions[JOINT_NAMES.index(joint.name)]
    )
    return (
        position + rotation @ joint.origin.position,
        rotation @ joint.origin.rotation @ Rotation.from_rotvec(turn).as_matrix(),
    )


def test_link_poses_agree_with_the_urdf(engine):
    start(engine, commands=STIR)
    moving = [engine.description.joints[name].child for name in JOINT_NAMES]
    for link in (*moving, "left_hand_palm_link", "right_hand_palm_link", "head_link"):
        position, rotation = urdf_pose(engine.description, engine.backend.read_body(), link)
        pose = engine.backend.link_pose(link)
        assert norm(pose.position - position) < 0.001, link
        assert pose.rotation == pytest.approx(rotation, abs=0.002), link


def test_joint_limits_hold(engine):
    start(engine)
    limits, targets = engine.description, engine.robot.body.joint_positions.copy()
    targets[HANDS] = limits.upper[HANDS] + 1
    engine.backend.step(JointCommand(targets, stance_gains(engine)), 160)
    assert engine.backend.read_body().joint_positions[HANDS] == pytest.approx(
        limits.upper[HANDS], abs=0.02
    )


def test_torque_limits_hold(engine):
    """Seen in the motion: beyond the limit, a target twice as far must push no harder."""
    shoulder, speeds = ARMS.start, []
    for excess in (0.05, 2.0, 4.0):
        start(engine)
        targets = engine.robot.body.joint_positions.copy()
        targets[shoulder] -= excess
        engine.backend.step(JointCommand(targets, stance_gains(engine)), 4)
        speeds.append(-engine.backend.read_body().joint_velocities[shoulder])
    gentle, saturated, doubled = speeds
    assert saturated > 2 * gentle > 0
    assert doubled == pytest.approx(saturated, rel=0.02)


WRIST = JOINT_NAMES.index("right_wrist_roll_joint")


def stance_gains(engine):
    return engine.controller.command(engine.robot.body, 1.0).gains


def drive_wrist(engine, physics_steps, stiffness, damping, velocity=0.0, torque=0.0):
    """How far it has turned and how fast it turns, while all else is held."""
    start(engine)
    held, usual = engine.robot.body.joint_positions, stance_gains(engine)
    is_wrist = np.arange(len(held)) == WRIST
    gains = Gains(
        np.where(is_wrist, stiffness, usual.stiffness), np.where(is_wrist, damping, usual.damping)
    )
    command = JointCommand(held, gains, is_wrist * velocity, is_wrist * torque)
    for _ in range(physics_steps):
        engine.backend.step(command, 1)
    body = engine.backend.read_body()
    return body.joint_positions[WRIST] - held[WRIST], body.joint_velocities[WRIST]


def test_a_joint_follows_each_term_of_its_command(engine):
    sag, twisted = (drive_wrist(engine, 60, 40, 2, torque=torque)[0] for torque in (0, 8))
    assert twisted - sag == pytest.approx(8 / 40, rel=0.05) and abs(sag) < 0.01
    assert drive_wrist(engine, 30, 0, 10, velocity=1.0)[1] == pytest.approx(1.0, abs=0.05)


@pytest.mark.parametrize("gains", [(0, 0), (5, 0), (5, 0.2)])
def test_a_torque_cannot_pass_the_joints_limit(engine, gains):
    limit = engine.engine.effort[WRIST]
    half, beyond, far = (
        drive_wrist(engine, 1, *gains, torque=it * limit)[1] for it in (0.5, 1.5, 3)
    )
    assert far == pytest.approx(beyond, rel=0.02) and far == pytest.approx(2 * half, rel=0.15)


def test_the_robot_does_not_touch_itself_as_it_walks_and_crouches(engine):
    """Such forces would cancel in their sum, but not to the last digit."""
    episode, pushed = start(engine, robot_start=(-2, 0, 0)), []
    for command in ('{"vx": 0.3, "duration": 1.5}', '{"kind": "squat", "level": 0.5}'):
        assert watch(
            episode, command, lambda: pushed.append(engine.controller.pushes.touches)
        ).feedback.ok
    assert len(pushed) > 80 and not any(pushed)


def test_an_arm_cannot_pass_through_the_trunk(engine):
    start(engine)
    targets, roll = (
        engine.robot.body.joint_positions.copy(),
        JOINT_NAMES.index("left_shoulder_roll_joint"),
    )
    targets[roll] = -1.0
    engine.backend.step(JointCommand(targets, stance_gains(engine)), 60)
    assert engine.backend.read_body().joint_positions[roll] > -0.3
    forces = engine.backend.read_scene().contact_forces
    assert (
        forces[FORCE_GROUPS.index("left_arm"), 1] > 20
        and forces[FORCE_GROUPS.index("trunk"), 1] < -20
    )


def test_the_ball_projects_onto_its_pixels(engine):
    episode = start(engine, commands=STIR)
    images, poses = engine.backend.render(), episode.camera_poses()
    for camera in (engine.cameras[0], engine.cameras[2]):
        ball = poses[camera.name].to_local(episode.scene_state.objects["ball"].pose.position)
        assert pixel_error(images[camera.name], "blue", camera.intrinsics, ball) < 2


def test_contacts_are_reported(engine):
    episode = start(engine)
    assert episode.scene_state.objects["ball"].contacts == ("floor",)
    assert engine.reading.contact_forces[:, 2] == pytest.approx([169, 169, 0, 0, 0], abs=15)
    start(engine, commands=[{"kind": "squat", "level": 1}])
    x, y, _ = engine.robot.palm("right").position
    episode = start(
        engine, commands=[{"kind": "squat", "level": 1}], ball_start=(x - 0.06, y, 0.04)
    )
    touched, forces = set(), []

    def note(*_):
        touched.update(episode.scene_state.objects["ball"].contacts)
        forces.append(engine.reading.contact_forces[FORCE_GROUPS.index("right_arm"), 2])

    press = '{"kind": "eef", "arm": "right", "dpos": [-0.08, 0, -0.35]}'
    feedback = watch(episode, press, note).feedback
    assert feedback.status == "blocked" and "which it has not reached" in feedback.message
    assert "the right hand had a loose thing against the floor" in feedback.message
    assert any(name.startswith("right_hand") for name in touched) and max(forces) > 8


def test_a_blocked_command_says_what_touched_what(engine):
    episode = start(engine, robot_start=(1.1, 0, 0), robot_start_yaw=0, ball_start=(-2, 2, 0.04))
    feedback = episode.execute('{"vx": 0.3, "duration": 4}').feedback
    assert feedback.status == "blocked" and re.search(
        "(leg|trunk) touched the table", feedback.message
    )


def test_a_placed_ball_comes_to_rest(engine):
    episode = start(engine, ball_start=(2.0, 0.0, 0.76), commands=[{"duration": 1}])
    state = episode.scene_state
    assert state.objects["ball"].contacts == ("table",)
    assert state.objects["ball"].pose.position == pytest.approx([2, 0, 0.74], abs=0.002)
    assert norm(state.objects["ball"].velocity) < 0.02 and norm(state.objects["ball"].spin) < 0.2


def test_a_kicked_ball_stops_rolling(engine):
    episode = start(
        engine, robot_start=(-2, 0, 0), robot_start_yaw=0, ball_start=(-1.7, 0.12, 0.04)
    )
    episode.execute('{"vx": 0.15, "duration": 2}')
    episode.execute('{"duration": 5}')
    assert episode.scene_state.objects["ball"].pose.position[0] > -1.68
    assert norm(episode.scene_state.objects["ball"].velocity) < 0.02


def follow_ball(engine, position, velocity, spin, steps):
    """Its way from `position`, one row for each action step."""
    episode = start(engine)
    scene = episode.setup.scene.moved("ball", position)
    body = engine.backend.read_body()
    engine.backend.reset(scene, engine.cameras, body.pelvis, body.joint_positions)
    engine.backend.set_motion("ball", np.array(velocity, float), np.array(spin, float))
    way = []
    for _ in range(steps):
        engine.step()
        way.append(engine.reading.objects["ball"].pose.position - position)
    assert norm(engine.reading.objects["ball"].velocity) < 0.02
    return np.array(way)


@pytest.mark.parametrize(
    ("position", "velocity", "spin", "distance"),
    [
        pytest.param((-2, 2, 0.04), (0.5, 0, 0), (0, 12.5, 0), 0.356, id="rolling"),
        pytest.param((-2, 2, 0.04), (0.15, 0, 0), (0, 3.75, 0), 0.032, id="rolling slowly"),
        pytest.param((-2, 2, 0.04), (1.0, 0, 0), (0, 0, 0), 0.743, id="sliding"),
        pytest.param((-2, 2, 0.09), (0.4, 0, 0), (0, 0, 0), 0.128, id="dropped while moving"),
    ],
)
def test_the_ball_goes_as_far_as_on_the_released_mujoco(engine, position, velocity, spin, distance):
    way = follow_ball(engine, position, velocity, spin, 110)
    assert way[-1, 0] == pytest.approx(
        distance, rel=0.02 if engine.backend.name == "mujoco" else 0.2
    )


def test_a_ball_that_is_dropped_from_5_cm_lands_in_time_and_stays(engine):
    way = follow_ball(engine, (2.0, 0.0, 0.79), (0, 0, 0), (0, 0, 0), 25)
    assert way[:2, 2] == pytest.approx(-9.81 / 2 * np.array([0.04, 0.08]) ** 2, rel=0.2)
    assert way[3:] == pytest.approx(np.tile([0, 0, -0.05], (22, 1)), abs=0.005)


@pytest.mark.parametrize(("seed", "layout"), [(1, 0), (2, 1), (3, 2)])
def test_a_reset_shows_the_new_scene_and_colours(engine, seed, layout):
    start(engine, commands=STIR[:1])
    episode = start(engine, seed, layout, robot_start=(0.0, 0.0, 0.0), robot_start_yaw=0.0)
    scene, image, head = placement(episode), engine.backend.render()["cam_head"], engine.cameras[0]
    pose = episode.camera_poses()["cam_head"]
    for color, center in (
        (scene.ball_color, scene.ball_start),
        (scene.goal_color, scene.goal_center),
    ):
        assert pixel_error(image, color, head.intrinsics, pose.to_local(center)) < 2
    for gone in {"blue", "green"} - {scene.ball_color, scene.goal_color}:
        assert color_mask(image, gone).sum() == 0
    assert illegal_at_start(start(engine, seed, layout)) == []


CLUTTER = (
    Entity("crate", "box", (0.4, 0.3, 0.2), (0.8, 0.6, 0.1), (0.4, 0.4, 0.4), yaw=0.5),
    Entity("cube", "box", (0.08,) * 3, (0.8, 0.6, 0.25), (0.85, 0.08, 0.08), yaw=0.3, mass=0.1),
    Entity("can", "cylinder", (0.06, 0.06, 0.09), (0.9, -0.3, 0.055), (0.95, 0.88, 0.08), mass=0.1),
    Entity("slab", "box", (0.2, 0.2, 0.02), (-1, 1, 0.01), (0.3, 0.3, 0.3), mass=0.3),
    Entity("marble", "sphere", (0.05,) * 3, (-1, 1, 0.05), (0.6, 0.12, 0.8), mass=0.03),
    Entity(
        "puck",
        "box",
        (0.1, 0.1, 0.02),
        (-2, -2, 0.01),
        (0.3,) * 3,
        mass=0.1,
        friction=Friction(0.3),
    ),
)


def start_in_clutter(engine):
    entities = engine.task.scene(0, 0).entities + CLUTTER
    facing = {"robot_start": (0.0, 0.0, 0.0), "robot_start_yaw": 0.0}
    return start(engine, commands=[{"duration": 0.4}], entities=entities, **facing)


def test_objects_of_each_shape_rest_and_report_their_contacts_by_name(engine):
    objects = start_in_clutter(engine).scene_state.objects
    expected = {
        "ball": (0.04, ("floor",)),
        "cube": (0.24, ("crate",)),
        "can": (0.045, ("floor",)),
        "slab": (0.01, ("floor", "marble")),
        "marble": (0.045, ("slab",)),
        "puck": (0.01, ("floor",)),
    }
    assert objects.keys() == expected.keys()
    for name, (height, contacts) in expected.items():
        assert objects[name].pose.position[2] == pytest.approx(height, abs=0.002), name
        assert objects[name].contacts == contacts and norm(objects[name].velocity) < 0.02, name
    assert objects["cube"].pose.yaw == pytest.approx(0.3, abs=0.02)


def test_each_object_is_drawn_where_it_is(engine):
    episode = start_in_clutter(engine)
    image, pose = engine.backend.render()["cam_head"], episode.camera_poses()["cam_head"]
    for name, color in (("cube", "red"), ("can", "yellow"), ("ball", "blue")):
        center = pose.to_local(episode.scene_state.objects[name].pose.position)
        assert pixel_error(image, color, engine.cameras[0].intrinsics, center) < 2, name


def test_depth_agrees_with_the_geometry_within_5_mm(engine):
    episode = start_in_clutter(engine)
    body, scene = engine.backend.read_body(), episode.setup.scene
    scene = replace(
        scene, cameras={"cam_head": CameraFlaws((0.01, 0, 0.01), (0, 0.05, 0.05), 1.1, 1, 0, 0)}
    )
    settings = engine.config.robot.cameras.model_copy(update={"depth": True})
    head, *_ = cameras = make_cameras(settings, engine.description.links, scene.cameras)
    engine.backend.reset(scene, cameras, body.pelvis, body.joint_positions)
    depth, pose = (
        engine.backend.render()["cam_head/depth"],
        head.pose_on(engine.backend.link_pose(head.link)),
    )
    assert (depth.dtype, depth.shape) == (np.float32, (480, 640))
    floor, table, wall, crate = (1.2, 0.1, 0), (1.8, 0.4, 0.7), (4, 2.9, 0.5), (0.92, 0.66, 0.2)
    for point, axis in ((floor, 2), (table, 2), (wall, 0), (crate, 2)):
        pixel = np.rint((head.intrinsics @ (seen := pose.to_local(point)))[:2] / seen[2])
        ray = pose.rotation @ np.linalg.solve(head.intrinsics, [*pixel, 1])
        expected = (point[axis] - pose.position[axis]) / ray[axis]
        assert depth[int(pixel[1]), int(pixel[0])] == pytest.approx(expected, abs=0.005), point


def test_an_object_slides_as_far_as_its_own_friction_lets_it(engine):
    episode = start_in_clutter(engine)
    engine.backend.set_motion("puck", np.array([1.0, 0, 0]), np.zeros(3))
    episode.execute('{"duration": 0.6}')
    slid = episode.scene_state.objects["puck"].pose.position[0] + 2
    assert slid == pytest.approx(1 / (2 * 0.3 * 9.81), rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_two_fresh_processes_agree_bit_for_bit(backend, isaac_device, tmp_path):
    (tmp_path / "commands.json").write_text(json.dumps(STIR))
    flags = ("--backend", backend, "--policy=holosoma", "--cmds", tmp_path / "commands.json")
    if backend == "isaaclab":
        flags += ("--device", isaac_device)
    for name, threads in (("a", "1"), ("b", "2")):
        t09("run", *flags, "--out", tmp_path / name, env={"OPENBLAS_NUM_THREADS": threads})
    for file in ("states.jsonl", "keyframes/0003.jpg"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()
