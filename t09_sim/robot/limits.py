"""The ranges of `go_to`, `reach` and `look`."""

NEWER_COMMANDS = ("go_to", "reach", "look")  # than T09's rule book
MOST_WALK_FORCE, MOST_REACH_FORCE = 100.0, 60.0  # N
LONGEST_WALK = 20.0  # m
LOOK_PITCH, LOOK_YAW = (-0.45, 0.4), (-1.2, 1.2)  # rad
