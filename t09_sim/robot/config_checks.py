"""Whether the robot's values make sense for a G1."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Iterator

from t09_sim.common.errors import describe_unknown
from t09_sim.common.plausibility import Range, find_crossed, find_out_of_range
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.light_robot import light_robot_folder
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.joints import ARM, HAND, JOINT_NAMES

_STOP_SLACK = 0.05  # rad that a target may lie past a joint's stop, as a rounded limit does

_RANGES = {
    "cameras.noise": Range(0, 127, "grey levels", "for an image to show anything"),
    "cameras.mounts.*.position.*": Range(-3, 3, "m", "for the camera to stay with the robot"),
    "cameras.mounts.*.fovy_deg": Range(5, 170, "degrees", "for a lens"),
    "*rpy.*": Range(-6.3, 6.3, "rad", "which is a full turn"),
    "base.max_speed.[01]": Range(0.01, 2, "m/s", "for the robot to walk"),
    "base.max_speed.2": Range(0.01, 4, "rad/s", "for the robot to turn"),
    "base.carry_box.[01].*": Range(-2, 2, "m", "for a place around the robot"),
    "base.carry_box.2.0": Range(-2, 1.5, "m", "for a palm to get into the box"),
    "*steps": Range(1, 1000, "steps", "since the budget does not cut them"),
    "*blocked_force": Range(0.1, math.inf, "N", "or any touch blocks a move"),
    "squat.full_travel_time": Range(0.1, 120, "s", "for a squat"),
    "squat.stillness_timeout": Range(0, 120, "s", "since the budget does not cut it"),
    "eef.step_*": Range(1e-4, math.inf, "", "for a move to end"),
    "eef.max_distance": Range(0.01, math.inf, "m", "for a palm to get anywhere"),
    "gains.*.0": Range(0.1, 10_000, "N m/rad", "for a drive that moves and stays stable"),
    "gains.*.1": Range(0, 1000, "N m s/rad", "for a drive that moves and stays stable"),
    "fall.drop": Range(0.05, math.inf, "m", "or a robot that walks counts as fallen"),
    "fall.tilt": Range(0.1, 3.2, "rad", "so that a fall is told from a step"),
}
_ADVISED = {
    "gains.knee.0": Range(50, math.inf, "N m/rad", "or the robot may be too weak to crouch"),
    "gains.ankle_pitch.0": Range(100, math.inf, "N m/rad", "or the robot may never stand still"),
}


def find_robot_doubts(robot: RobotConfig) -> Iterator[str]:
    return find_out_of_range("robot", robot, _ADVISED, "should")


def find_robot_problems(robot: RobotConfig) -> Iterator[str]:
    """Each names its key."""
    yield from find_out_of_range("robot", robot, _RANGES)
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
