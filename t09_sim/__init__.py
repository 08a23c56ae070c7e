"""A simulated Unitree G1 for ROS 2. Of the Python modules, only `t09_sim.client` is public."""

__version__ = "0.1.0"
