"""The simulator and the judge, and on request an agent, a recorder and rviz."""

from launch import LaunchDescription

from t09_sim.env.options import SimOptions
from t09_sim.launching.actions import describe_launch, sim_actions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(SimOptions, sim_actions)
