"""What a run leaves behind, and the tools that read it. No ROS."""
