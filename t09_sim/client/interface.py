"""Names, types and quality of service that both ends of the ROS interface have to agree on."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from t09_msgs import action

DEFAULT_NAMESPACE = "t09"
WORLD_FRAME = "world"
ODOM_FRAME = "odom"  # the world as the robot knows it: the same, unless its odometry drifts
ACTIONS: dict[str, Any] = {
    "base": action.Base,
    "squat": action.Squat,
    "eef": action.Eef,
    "hand": action.Hand,
    "step": action.Step,
    "command": action.Command,
    "go_to": action.GoTo,
    "reach": action.Reach,
    "look": action.Look,
}


def latched(depth: int = 1) -> QoSProfile:
    """Reliable and transient local: a publisher with this reaches subscribers of any usual QoS."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
