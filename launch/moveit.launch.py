"""MoveIt's move_group, for a simulator with mode:=realtime."""

from launch import LaunchDescription

from t09_sim.env.options import StackOptions
from t09_sim.launching.actions import describe_launch
from t09_sim.launching.stacks import moveit_actions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(StackOptions, moveit_actions)
