"""Plays a bag into a fresh judge, and on request into rviz."""

from launch import LaunchDescription

from t09_sim.env.options import ReplayOptions
from t09_sim.launching.actions import describe_launch, replay_actions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(ReplayOptions, replay_actions)
