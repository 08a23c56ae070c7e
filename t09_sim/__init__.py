"""A simulated Unitree G1 for ROS 2. docs/agents.md says which modules are public."""

__version__ = "0.3.0"
