"""A small navigation stack on standard topics alone: a localiser, a grid planner and cmd_vel.

./t09 demo --task go_to_place --mode realtime --lidar --odometry drifting --map \\
    --agent examples/navigation/stack.py
"""

import os

import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from localiser import Localiser, as_matrix
from nav_msgs.msg import OccupancyGrid
from planner import plan_way
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SPEED, TURN_RATE = 0.4, 0.7  # m/s and rad/s
LOOK_AHEAD, NEAR_ENOUGH = 0.5, 0.08  # m


def steer(way: np.ndarray, pose: np.ndarray) -> Twist:
    """Towards a point a little way ahead. `pose` is the robot's, as a matrix."""
    ahead = (way - pose[:2, 3]) @ pose[:2, :2]
    distances = np.linalg.norm(ahead, axis=1)
    within = np.flatnonzero(distances <= max(LOOK_AHEAD, distances.min()))
    x, y = ahead[within[-1]]
    bearing, twist = np.arctan2(y, x), Twist()
    twist.angular.z = np.clip(2 * bearing, -TURN_RATE, TURN_RATE)
    if abs(bearing) < 0.6:  # otherwise it turns first
        twist.linear.x = min(SPEED, 0.06 + 0.4 * distances[-1]) * np.cos(2 * bearing)
    return twist


def main() -> None:
    rclpy.init()
    node, latest = Localiser(), {}
    node.create_subscription(OccupancyGrid, "map", lambda m: latest.update(map=m), LATCHED)
    node.create_subscription(MarkerArray, "places", lambda m: latest.update(places=m), LATCHED)
    velocity = node.create_publisher(Twist, "cmd_vel", 1)
    finish = node.create_client(Trigger, "finish")

    def locate() -> np.ndarray:
        return as_matrix(node.transforms.lookup_transform("world", "base_footprint", Time()))

    while len(latest) < 2 or not node.transforms.can_transform("world", "base_footprint", Time()):
        rclpy.spin_once(node)
    instruction = os.environ["T09_INSTRUCTION"]
    place = next(it for it in latest["places"].markers if it.text in instruction)
    goal = np.array([place.pose.position.x, place.pose.position.y])
    way = plan_way(latest["map"], locate()[:2, 3], goal)

    walking = node.create_timer(0.1, lambda: velocity.publish(steer(way, locate())))
    while np.linalg.norm(goal - locate()[:2, 3]) > NEAR_ENOUGH:
        rclpy.spin_once(node)
    walking.cancel()
    velocity.publish(Twist())
    print(f"At the {place.text}")
    rclpy.spin_until_future_complete(node, finish.call_async(Trigger.Request()))
    rclpy.shutdown()


if __name__ == "__main__":
    main()
