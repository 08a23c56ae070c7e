"""Whether the robot's values make sense for a G1."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator

from t09_sim.common.errors import describe_unknown
from t09_sim.common.plausibility import advise, find_crossed
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.light_robot import light_robot_folder
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.joints import ARM, HAND, JOINT_NAMES

_STOP_SLACK = 0.05  # rad that a target may lie past a joint's stop, as a rounded limit does


def find_robot_doubts(robot: RobotConfig) -> Iterator[str]:
    for joint, least, why in (
        ("knee", 50, "or the robot may be too weak to crouch"),
        ("ankle_pitch", 100, "or the robot may never stand still"),
    ):
        yield from advise(f"robot.gains.{joint}.0", robot.gains[joint][0], least, "N m/rad", why)


def find_robot_problems(robot: RobotConfig) -> Iterator[str]:
    """Each names its key."""
    for axis, limits in enumerate(robot.base.carry_box):
        yield from find_crossed(f"robot.base.carry_box.{axis}", *limits)
    if robot.hand.open == robot.hand.closed:
        yield "robot.hand.closed: is the same as robot.hand.open, so the hand cannot close"
    standard = type(robot).from_defaults("robot")
    # The model may need a download, so it is only read if there is something to look up.
    if _links(robot) != _links(standard) or _angles(robot) != _angles(standard):
        yield from _check_against_model(robot)


def _check_against_model(robot: RobotConfig) -> Iterator[str]:
    urdf = ET.parse(light_robot_folder() / ROBOT.key_file)
    links = [link.attrib["name"] for link in urdf.iterfind("link")]
    for key, link in _links(robot).items():
        if link not in links:
            yield f"robot.{key}: {describe_unknown('link', link, links)}"
    for key, joint, angle in _angles(robot):
        limit = next(urdf.iterfind(f"joint[@name='{joint}']/limit"))
        low, high = float(limit.attrib["lower"]), float(limit.attrib["upper"])
        if not low - _STOP_SLACK <= angle <= high + _STOP_SLACK:
            yield f"robot.{key}: {joint} turns from {low:.3g} to {high:.3g} rad, not to {angle:g}"


def _links(robot: RobotConfig) -> dict[str, str]:
    return {f"cameras.mounts.{name}.link": each.link for name, each in robot.cameras.mounts.items()}


def _angles(robot: RobotConfig) -> list[tuple[str, str, float]]:
    """The key, the joint and the value of every joint angle."""
    angles = [
        (f"squat.deepest.{name}", f"{'' if 'waist' in name else 'right_'}{name}_joint", angle)
        for name, angle in robot.squat.deepest.items()
    ]
    for key, joints, pose in (
        ("arm_rest", ARM["right"], robot.arm_rest),
        ("hand.open", HAND["right"], robot.hand.open),
        ("hand.closed", HAND["right"], robot.hand.closed),
    ):
        for index, (joint, angle) in enumerate(zip(JOINT_NAMES[joints], pose, strict=True)):
            angles.append((f"{key}.{index}", joint, angle))
    return angles
