"""Nav2, by default with slam_toolbox, for a simulator with mode:=realtime and lidar:=true."""

from launch import LaunchDescription

from t09_sim.env.options import Nav2Options
from t09_sim.launching.actions import describe_launch
from t09_sim.launching.stacks import nav2_actions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(Nav2Options, nav2_actions)
