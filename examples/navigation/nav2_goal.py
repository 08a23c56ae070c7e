"""Sends Nav2 to the place that the instruction names. Its exit ends the episode."""

import os

import rclpy
from geometry_msgs.msg import PoseStamped
from nav2_simple_commander.robot_navigator import BasicNavigator
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.wait_for_message import wait_for_message
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
WORLD = Header(frame_id="world")


def main() -> None:
    rclpy.init()
    navigator = BasicNavigator()
    _, places = wait_for_message(MarkerArray, navigator, "/t09/places", qos_profile=LATCHED)
    place = next(it for it in places.markers if it.text in os.environ["T09_INSTRUCTION"])
    # Until the robot has walked, its odometry is right.
    _, odometry = wait_for_message(Odometry, navigator, "/t09/odom")
    navigator.setInitialPose(PoseStamped(header=WORLD, pose=odometry.pose.pose))
    navigator.waitUntilNav2Active()
    navigator.goToPose(PoseStamped(header=WORLD, pose=place.pose))
    while not navigator.isTaskComplete():
        pass  # each call waits for a tenth of a second
    print(f"The way to the {place.text}: {navigator.getResult().name}")
    rclpy.shutdown()


if __name__ == "__main__":
    main()
