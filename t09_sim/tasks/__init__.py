"""What a task is, how its episodes are judged, and the task T09. No ROS, and no engine."""
