"""Driving by `cmd_vel`, in real-time mode."""

import time

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.clock import Clock
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from t09_sim.common.geometry import Array, vector
from t09_sim.env.options import SimOptions

_COMMAND_LIFETIME = 0.6  # s; a keyboard repeats only after half a second
_WATCH_PERIOD = 1.0  # s
_TOPIC = "cmd_vel"


class VelocityListener:
    """Keeps the latest `cmd_vel`, and warns once of each publisher that would go unheard."""

    def __init__(self, node: Node, options: SimOptions) -> None:
        self._latest: tuple[Array, float] = np.zeros(3), 0.0
        kind, is_realtime = (
            TwistStamped if options.enable_stamped_cmd_vel else Twist,
            options.mode == "realtime",
        )
        topic, seen = node.resolve_topic_name(_TOPIC), set()

        def watch() -> None:
            for publisher in node.get_publishers_info_by_topic(topic):
                identity = bytes(publisher.endpoint_gid)
                if identity not in seen:
                    seen.add(identity)
                    if problem := _why_unheard(publisher.topic_type, kind, is_realtime=is_realtime):
                        node.get_logger().warning(f"Ignoring a publisher of {topic}: {problem}")

        node.create_timer(_WATCH_PERIOD, watch, clock=Clock())  # wall time, whatever ROS's is
        if is_realtime:
            node.create_subscription(kind, _TOPIC, self._keep, qos_profile_sensor_data)

    @property
    def velocity(self) -> Array | None:
        """vx, vy and wz; None unless a fresh message asks for motion."""
        velocity, received = self._latest
        is_fresh = time.monotonic() - received < _COMMAND_LIFETIME
        return velocity if is_fresh and velocity.any() and np.isfinite(velocity).all() else None

    def _keep(self, message: Twist | TwistStamped) -> None:
        twist = message.twist if isinstance(message, TwistStamped) else message
        self._latest = vector([twist.linear.x, twist.linear.y, twist.angular.z]), time.monotonic()


def _why_unheard(sent: str, kind: type, *, is_realtime: bool) -> str:
    if not is_realtime:
        return "it drives the robot only with mode:=realtime"
    if sent == f"geometry_msgs/msg/{kind.__name__}":
        return ""
    return (
        f"it sends {sent}, and the simulator takes {kind.__name__}. Launch with "
        "enable_stamped_cmd_vel:=true for TwistStamped, and with false for Twist"
    )
