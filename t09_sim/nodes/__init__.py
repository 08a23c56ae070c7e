"""The ROS nodes: thin wrappers that hold no rules and no control."""
