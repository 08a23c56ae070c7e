"""Prints all that its domain, environment, arguments and folder hold, through a whole episode."""

import os
import sys
from pathlib import Path

from rcl_interfaces.srv import ListParameters
from rclpy.qos import QoSProfile
from rosidl_runtime_py.utilities import get_message

from t09_sim.client import Robot
from t09_sim.client.connection import Connection
from t09_sim.client.interface import latched

own = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
print(
    own,
    sys.argv,
    Path.cwd(),
    list(Path().rglob("*")),
    [each.resolve() for each in Path("/proc/self/fd").iterdir()],
)
with Robot() as robot:
    link, heard = Connection("snoop", None, None), set()
    node = link.node
    link.wait(lambda: node.count_publishers("/tf_static"), 30)
    link.wait(lambda: False, 1)
    for topic, (kind,) in node.get_topic_names_and_types():
        for qos in (latched(100), QoSProfile(depth=100)) if "Image" not in kind else ():
            node.create_subscription(
                get_message(kind), topic, lambda message: heard.add(repr(message)), qos
            )
    link.wait(lambda: any("cam_head_optical_frame" in each for each in heard), 30)
    robot.hand("left", 1)
    robot.finish()
    link.wait(lambda: False, 2)
    services = node.get_service_names_and_types()
    print(node.get_topic_names_and_types(), services, node.get_node_names(), *heard)
    assert not any(ListParameters.__name__ in kinds[0] for _, kinds in services)
    print("SNOOPED")
