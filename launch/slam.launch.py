"""slam_toolbox, for a simulator with lidar:=true and odometry:=drifting."""

from launch import LaunchDescription

from t09_sim.env.options import StackOptions
from t09_sim.launching.actions import describe_launch
from t09_sim.launching.stacks import slam_actions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(StackOptions, slam_actions)
