"""A simulated Unitree G1 for ROS 2. docs/reference/python.md lists what is public."""

__version__ = "0.3.0"
