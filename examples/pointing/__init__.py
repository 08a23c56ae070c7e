"""A small LeRobot policy that finds what the instruction names, and acts on where that is."""
