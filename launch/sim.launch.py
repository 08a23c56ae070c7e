"""The simulator and the judge, and on request an agent, a recorder and rviz."""

from launch import LaunchDescription

from t09_sim.nodes.launching import describe_launch, sim_actions
from t09_sim.nodes.options import SimOptions


def generate_launch_description() -> LaunchDescription:
    return describe_launch(SimOptions, sim_actions)
