"""Checks that the agent's domain cannot hear the ground truth's, whatever the middleware does."""

import uuid

from rclpy.node import Node
from std_msgs.msg import Empty

from t09_sim.client.interface import latched
from t09_sim.common.errors import T09Error


class SplitCheck:
    """Publishes on one domain and listens on the other.

    The graph would not show a leak: a discovery server tells a node only of topics that it uses.
    """

    def __init__(self, public: Node, truth: Node) -> None:
        topic = f"_split_check_{uuid.uuid4().hex[:8]}"
        self._is_heard = False
        truth.create_publisher(Empty, topic, latched()).publish(Empty())
        public.create_subscription(Empty, topic, self._hear, latched())

    def require_split(self) -> None:
        if self._is_heard:
            raise T09Error(
                "the agent's ROS domain can hear the ground truth's. Turn off what joins them, "
                "such as a discovery server or a fixed domain in a DDS profile"
            )

    def _hear(self, _message: Empty) -> None:
        self._is_heard = True
