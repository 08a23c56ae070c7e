"""Wins `press_button` with LocoClient's calls, `arm_sdk`, the hands, and the head camera.

./t09 demo --task press_button --interface unitree --agent examples/unitree/press_button.py
"""

import os

import numpy as np
import rclpy
from buttons import COLORS, find_button
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from t09_sim.unitree.client import UnitreeClient
from t09_sim.unitree.messages import HAND_CMD, IMU_STATE, LOW_CMD

LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
GET_FSM_MODE, SET_VELOCITY = 7002, 7105
WAIST_AND_ARMS, WEIGHT = slice(12, 29), 29
FIST = np.array([0.0, -0.3, -1.1, 0.8, 1.3, 0.8, 1.3])  # the right one
LEFT_AWAY = [0.6, 0.35, 0.25, 0.0, 0.0, 0.0, 0.0]
# The right fist's front is 0.88 m high and 0.2 m to the right; and 0.36 m ahead, or 0.48.
READY = np.array([0, 0, 0, *LEFT_AWAY, -0.04, -0.2, -0.2, 0.07, 0.19, 0.02, 0.2])
PUSHED = np.array([0, 0, 0, *LEFT_AWAY, -0.8, -0.28, -0.22, 1.25, 0.13, -0.4, 0.21])
PLACE = np.array([0.44, -0.2])  # from the robot, for the button's middle


class Presser:
    """All its times are the robot's, from `lowstate`."""

    def __init__(self) -> None:
        self._robot = UnitreeClient(int(os.environ.get("T09_UNITREE_DOMAIN", "1")), "lo")
        self._node, self._latest = rclpy.create_node("presser", namespace="t09"), {}
        for kind, topic in ((Image, "image_raw"), (CameraInfo, "camera_info")):
            self._node.create_subscription(kind, f"cam_head/{topic}", self._keep, LATEST)
        self._arms = self._robot.read()["motor_state"]["q"][WAIST_AND_ARMS]

    def close_hands(self) -> None:
        command = HAND_CMD.new()
        motors = command["motor_cmd"]
        motors["kp"], motors["kd"] = 3, 0.1
        for side, angles in (("left", -FIST), ("right", FIST)):
            motors["q"] = angles
            self._robot.write(f"dex3/{side}/cmd", HAND_CMD, command)

    def move_arms(self, goal, seconds: float) -> None:
        command, start = LOW_CMD.new(), self._time()
        command["motor_cmd"]["q"][WEIGHT] = 1
        motors = command["motor_cmd"][WAIST_AND_ARMS]
        motors["kp"], motors["kd"] = 200, 5
        share = 0.0
        while share < 1:
            share = min((self._time() - start) / seconds, 1)
            motors["q"] = self._arms + share * (goal - self._arms)
            self._robot.write("arm_sdk", LOW_CMD, command)
            self._wait(0.02)
        self._arms = goal

    def walk_by(self, way) -> None:
        seconds = max(1.5, abs(way[0]) / 0.25, abs(way[1]) / 0.15)
        self._robot.call("sport", SET_VELOCITY, velocity=[*way / seconds, 0], duration=seconds)
        self._wait(seconds)
        while self._robot.call("sport", GET_FSM_MODE)[1]["data"]:
            self._wait(0.1)
        self._wait(0.6)  # it centres its weight

    def look_for(self, color: str):
        for _ in range(2):  # the first may have waited since before the robot stood
            self._latest.pop(Image, None)
            while len(self._latest) < 2:
                rclpy.spin_once(self._node)
        image = self._latest[Image]
        pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        tilt = self._robot.read("secondary_imu", IMU_STATE)["rpy"][:2]
        return find_button(pixels, self._latest[CameraInfo].k.reshape(3, 3), tilt, color)

    def _keep(self, message) -> None:
        self._latest[type(message)] = message

    def _time(self) -> float:
        return int(self._robot.read()["tick"]) / 1000

    def _wait(self, seconds: float) -> None:
        end = self._time() + seconds
        while self._time() < end:
            pass


def main() -> None:
    rclpy.init()
    color = next(it for it in COLORS if it in os.environ["T09_INSTRUCTION"])
    presser = Presser()
    presser.close_hands()
    presser.move_arms(READY, 0.6)
    turn = np.zeros(len(READY))
    for _ in range(4):
        button = presser.look_for(color)
        print(f"The {color} button is at {button}")
        if button is None:
            presser.walk_by(np.array([-0.1, 0]))
            continue
        turn[0] = np.arctan2(button[1], button[0]) - np.arctan2(PLACE[1], PLACE[0])
        if abs(turn[0]) < 0.2 and abs(np.hypot(*button) - np.hypot(*PLACE)) < 0.035:
            break  # the waist does the rest
        presser.walk_by(button - PLACE)
    for pose, seconds in ((READY, 0.4), (PUSHED, 1.2), (READY, 0.5)):
        presser.move_arms(pose + turn, seconds)


if __name__ == "__main__":
    main()
