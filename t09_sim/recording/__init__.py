"""What a run stores, and the checks of it. No ROS."""
