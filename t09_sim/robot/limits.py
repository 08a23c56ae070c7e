"""The ways to move that are newer than T09's rule book, and their ranges."""

NEWER_COMMANDS = ("go_to", "reach", "look")
# As a result's `control` names them:
CMD_VEL, TRAJECTORY, GRIPPER = "cmd_vel", "trajectory", "gripper"
LOCO, ARM_SDK, DEX3, LOWCMD = UNITREE_INPUTS = "loco", "arm_sdk", "dex3", "lowcmd"
MOTOR_RATE = 500  # Hz
MOST_WALK_FORCE, MOST_REACH_FORCE = 100.0, 60.0  # N
LONGEST_WALK = 20.0  # m
LOOK_PITCH, LOOK_YAW = (-0.45, 0.4), (-1.2, 1.2)  # rad
MOST_POINTS, LONGEST_TRAJECTORY = 5000, 600.0  # and s, with the wait for its start
