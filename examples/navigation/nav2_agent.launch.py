"""Nav2 as an agent for go_to_place: AMCL on the given map, and one goal."""

import sys
from pathlib import Path

from launch import LaunchDescription
from launch.actions import ExecuteProcess, IncludeLaunchDescription, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    nav2 = PathJoinSubstitution([FindPackageShare("t09_sim"), "launch", "nav2.launch.py"])
    goal = [sys.executable, str(Path(__file__).with_name("nav2_goal.py"))]
    return LaunchDescription(
        [
            IncludeLaunchDescription(nav2, launch_arguments=[("localization", "amcl")]),
            ExecuteProcess(cmd=goal, output="screen", on_exit=Shutdown()),
        ]
    )
