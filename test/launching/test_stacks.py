"""Our files for Nav2 and MoveIt, against the robot that they describe."""

import xml.etree.ElementTree as ET
from itertools import product

import cv2
import mujoco
import numpy as np
import pytest
import yaml
from ament_index_python import get_packages_with_prefixes

from support.processes import ROOT, t09
from support.trajectories import start_episode
from t09_sim.common.geometry import vector
from t09_sim.env.options import SimOptions
from t09_sim.robot.controllers import GRIPPER_CONTROLLERS, TRAJECTORY_CONTROLLERS
from t09_sim.robot.joints import HAND, JOINT_NAMES, UPPER_BODY, arm_for, hand_for
from t09_sim.robot.setpoints import footprint_of

SRDF = ET.parse(ROOT / "config/g1.srdf").getroot()


def shared_parameters(file):
    return yaml.safe_load((ROOT / "config" / file).read_text())["/**"]["ros__parameters"]


def test_the_srdf_names_only_what_the_urdf_has(simulation):
    robot, config = simulation.description, simulation.config.robot
    assert SRDF.get("name") == ET.parse(robot.urdf_path).getroot().get("name")
    links = {value for it in SRDF.iter() for key, value in it.attrib.items() if "link" in key}
    joints = {it.get("name") for tag in ("joint", "passive_joint") for it in SRDF.iter(tag)}
    assert links <= set(robot.links) and joints == set(JOINT_NAMES)
    states = {
        (it.get("group"), it.get("name")): [float(joint.get("value")) for joint in it]
        for it in SRDF.iter("group_state")
    }
    for side in ("left", "right"):
        assert states[f"{side}_arm", "rest"] == pytest.approx(arm_for(side, config.arm_rest))
        assert states[f"{side}_hand", "open"] == pytest.approx(hand_for(side, config.hand.open))
        assert states[f"{side}_hand", "closed"] == pytest.approx(hand_for(side, config.hand.closed))


def test_moveit_knows_each_controller_with_its_joints():
    parameters = shared_parameters("moveit.yaml")
    manager = parameters["moveit_simple_controller_manager"]
    hands = {name: JOINT_NAMES[HAND[side]] for name, side in GRIPPER_CONTROLLERS.items()}
    listed = {name: tuple(manager[name]["joints"]) for name in manager["controller_names"]}
    assert listed == TRAJECTORY_CONTROLLERS | hands
    limited = parameters["robot_description_planning"]["joint_limits"]
    assert set(limited) == set(JOINT_NAMES[UPPER_BODY.start :])


def test_nav2s_footprint_holds_the_walking_robot(walker):
    outline = np.float32(yaml.safe_load(shared_parameters("nav2.yaml")["footprint"]))
    model = walker.description.mujoco_spec("collision").compile()
    data, episode, worst = mujoco.MjData(model), start_episode(walker), []
    meshes = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_MESH)
    for _ in range(12):
        for _ in range(7):
            episode.drive(vector([0.3, 0, -0.5]))
        body = walker.robot.body
        data.qpos[:7] = body.pelvis.to_list()
        for name, angle in zip(JOINT_NAMES, body.joint_positions, strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        base = footprint_of(vector([it.position for it in walker.robot.feet]), body.pelvis)
        for geom, signs in product(meshes, product((-1, 1), repeat=3)):
            corner = model.geom_aabb[geom, :3] + model.geom_aabb[geom, 3:] * signs
            place = data.geom_xpos[geom] + data.geom_xmat[geom].reshape(3, 3) @ corner
            worst.append(-cv2.pointPolygonTest(outline, base.to_local(place)[:2].tolist(), True))
    assert -0.05 < max(worst) < 0.02  # the corners of a link's box stand out a little


def test_the_d435i_is_where_the_urdf_has_it(simulation):
    cameras = SimOptions(config=str(ROOT / "config/d435i.yaml")).load_config().robot.cameras
    mount, origin = cameras.mounts["cam_d435i"], simulation.description.joints["d435_joint"].origin
    assert mount.position == pytest.approx(origin.position, abs=1e-3)
    assert mount.rpy[1] == pytest.approx(-np.arcsin(origin.rotation[2, 0]), abs=1e-3)
    assert {"cam_head", "cam_d435i/depth"} <= set(cameras.streams)


@pytest.mark.parametrize(
    ("file", "package", "cure"),
    [
        ("nav2", "nav2_controller", "ros-jazzy-navigation2"),
        ("slam", "slam_toolbox", "ros-jazzy-slam-toolbox"),
        ("moveit", "moveit_ros_move_group", "ros-jazzy-moveit"),
    ],
)
def test_a_missing_stack_is_named_with_its_cure(file, package, cure):
    if package in get_packages_with_prefixes():
        pytest.skip(f"{package} is installed")
    failed = t09("launch", file, status=2)
    assert cure in failed.stdout + failed.stderr
