"""Ways in for agents that do not speak ROS. Each reaches the robot through the client."""
