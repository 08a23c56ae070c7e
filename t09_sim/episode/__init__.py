"""Runs checked commands step by step, within the budget. No ROS."""
