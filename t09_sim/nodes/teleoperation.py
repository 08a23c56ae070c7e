"""Driving by `cmd_vel`, in real-time mode."""

import time
from collections.abc import Generator

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from t09_sim.common.geometry import Array, vector
from t09_sim.episode.episode import Episode
from t09_sim.robot.motions.common import Progress
from t09_sim.robot.motions.drive import drive

_COMMAND_LIFETIME = 0.6  # s; a keyboard repeats only after half a second


class Teleoperation:
    def __init__(self, node: Node) -> None:
        self._latest: tuple[Array, float] = np.zeros(3), 0.0
        self._motion: Generator[Progress, None, None] | None = None
        node.create_subscription(Twist, "cmd_vel", self._keep, qos_profile_sensor_data)

    def step(self, episode: Episode) -> bool:
        """One action step without a command. Returns whether someone is driving."""
        robot = episode.simulation.robot
        if robot.fallen or robot.level > 0:
            self.let_go()
        elif self._motion or self._wanted() is not None:
            self._motion = self._motion or drive(robot, self._wanted)
            if next(self._motion, None) is None:
                self._motion = None
        episode.advance()
        return self._motion is not None

    def let_go(self) -> None:
        if self._motion:
            self._motion.close()
            self._motion = None

    def _wanted(self) -> Array | None:
        velocity, received = self._latest
        is_fresh = time.monotonic() - received < _COMMAND_LIFETIME
        return velocity if is_fresh and velocity.any() and np.isfinite(velocity).all() else None

    def _keep(self, twist: Twist) -> None:
        self._latest = vector([twist.linear.x, twist.linear.y, twist.angular.z]), time.monotonic()
