"""Solves cube_into_bin.py from the head camera, through the public client alone."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from t09_sim.client import Robot

CUBE_TOP, CUBE_MIDDLE, BIN_RIM = 0.76, 0.73, 0.74  # m above the floor, by the task's rules
POCKET, PALM_RPY = (0.07, 0.06, 0.0), (-1.57, 0.66, -0.4)  # the manual's grasp
STAND = np.array([0.44, -0.2])  # where a target should be, in the base frame


def find(robot: Robot, channel: int, height: float) -> tuple[np.ndarray, float]:
    """The middle and heading of what is red (channel 0) or blue (2), at that height."""
    view = robot.observe().cameras["cam_head"]
    image = view.image.astype(float)
    strength = image[..., channel]
    mask = strength > 2 * np.delete(image, channel, axis=2).max(axis=2) + 20
    if channel == 0:  # only the cube's top, which is its brightest face
        mask &= strength > 0.93 * np.quantile(strength[mask], 0.85)
    mask = cv2.medianBlur(mask.astype(np.uint8), 3)
    points = view.on_plane(np.argwhere(mask)[:, ::-1], height)
    middle, _, degrees = cv2.minAreaRect(points[:, :2].astype(np.float32))
    return np.array(middle), np.radians(degrees)


def stand_before(robot: Robot, target: np.ndarray) -> None:
    for _ in range(3):
        pelvis = robot.state.pelvis
        way = target - STAND - pelvis.position[:2]
        if np.linalg.norm(way) < 0.04:
            return
        duration = max(2.0, np.abs(way / [0.3, 0.15]).max())
        vx, vy, _ = Rotation.from_euler("z", -pelvis.yaw / 2).apply([*way, 0]) / duration
        robot.base(vx, vy, -pelvis.yaw / duration, duration)


def move_pocket(robot: Robot, target: np.ndarray, height: float, turn: float = 0.0) -> None:
    wanted = Rotation.from_euler("xyz", np.add(PALM_RPY, [0, 0, turn]))
    palm = robot.state.palms["right"]
    shift = [*target, height] - wanted.apply(POCKET) - palm.position
    drpy = (wanted * Rotation.from_matrix(palm.rotation).inv()).as_euler("xyz")
    robot.eef("right", shift, drpy, frame="world", duration=0.8)


with Robot() as robot:
    bin_middle, _ = find(robot, 2, BIN_RIM - 0.015)
    cube, heading = find(robot, 0, CUBE_TOP)
    robot.eef("right", (0, -0.12, 0.08))  # over the cube, and out of the camera's way
    stand_before(robot, cube - [0.25, 0])
    cube, heading = find(robot, 0, CUBE_TOP)
    stand_before(robot, cube)
    turn = (heading - PALM_RPY[2] + np.pi / 4) % (np.pi / 2) - np.pi / 4
    move_pocket(robot, cube, CUBE_MIDDLE + 0.1, turn)
    move_pocket(robot, cube, CUBE_MIDDLE + 0.005, turn)
    robot.hand("right", 1)
    move_pocket(robot, cube, CUBE_MIDDLE + 0.14, turn)
    stand_before(robot, bin_middle)
    move_pocket(robot, bin_middle, CUBE_MIDDLE + 0.14)
    move_pocket(robot, bin_middle, CUBE_MIDDLE + 0.012)
    robot.hand("right", 0.3)
    robot.eef("right", (0, 0, 0.14), duration=1.0)
    robot.finish()
