"""Driving by `cmd_vel`, in real-time mode."""

import time
from collections.abc import Generator

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.clock import Clock
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from t09_sim.common.geometry import Array, vector
from t09_sim.episode.episode import Episode
from t09_sim.nodes.options import SimOptions
from t09_sim.robot.motions.common import Progress
from t09_sim.robot.motions.drive import drive

_COMMAND_LIFETIME = 0.6  # s; a keyboard repeats only after half a second
_WATCH_PERIOD = 1.0  # s
_TOPIC = "cmd_vel"


def listen_to_cmd_vel(node: Node, options: SimOptions) -> "Teleoperation | None":
    """None in lockstep. In either mode, warns once of each publisher that would go unheard."""
    is_realtime = options.mode == "realtime"
    kind = TwistStamped if options.enable_stamped_cmd_vel else Twist
    topic, seen = node.resolve_topic_name(_TOPIC), set()

    def watch() -> None:
        for publisher in node.get_publishers_info_by_topic(topic):
            if (identity := bytes(publisher.endpoint_gid)) not in seen:
                seen.add(identity)
                if problem := _why_unheard(publisher.topic_type, kind, is_realtime=is_realtime):
                    node.get_logger().warning(f"Ignoring a publisher of {topic}: {problem}")

    node.create_timer(_WATCH_PERIOD, watch, clock=Clock())  # wall time, whatever use_sim_time says
    return Teleoperation(node, kind) if is_realtime else None


def _why_unheard(sent: str, kind: type, *, is_realtime: bool) -> str:
    if not is_realtime:
        return "it drives the robot only with mode:=realtime"
    if sent == f"geometry_msgs/msg/{kind.__name__}":
        return ""
    return (
        f"it sends {sent}, and the simulator takes {kind.__name__}. Launch with "
        "enable_stamped_cmd_vel:=true for TwistStamped, and with false for Twist"
    )


class Teleoperation:
    """Walks the robot at the latest `cmd_vel`, for as long as that is fresh."""

    def __init__(self, node: Node, kind: type = Twist) -> None:
        self._latest: tuple[Array, float] = np.zeros(3), 0.0
        self._motion: Generator[Progress, None, None] | None = None
        node.create_subscription(kind, _TOPIC, self._keep, qos_profile_sensor_data)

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

    def _keep(self, message: Twist | TwistStamped) -> None:
        twist = message.twist if isinstance(message, TwistStamped) else message
        self._latest = vector([twist.linear.x, twist.linear.y, twist.angular.z]), time.monotonic()
