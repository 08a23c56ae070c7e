"""The options of a run, and the episode runner that every front end drives. No ROS."""
