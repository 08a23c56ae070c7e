"""The robot: its description, command checks and controllers. No ROS, no back end."""
