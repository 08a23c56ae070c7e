"""Plays a bag into a fresh judge, and on request into rviz."""

from launch import LaunchDescription

from t09_sim.nodes.launching import describe_launch, replay_actions
from t09_sim.nodes.options import ReplayOptions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(ReplayOptions, replay_actions)
