"""Pinned downloads, and a ROS runtime for machines that have none."""
