# How a command ended. The goal succeeds on "ok", is canceled on "canceled", and is aborted otherwise.
string STATUS_OK="ok"
string STATUS_CANCELED="canceled"
string STATUS_REJECTED="rejected"        # bad or forbidden: nothing moved, and it counts as a command
string STATUS_BUSY="busy"                # another command is running: not counted
string STATUS_BLOCKED="blocked"          # stopped short by contact, or to keep balance
string STATUS_UNREACHABLE="unreachable"  # stopped short at the end of the robot's reach
string STATUS_FALLEN="fallen"            # the robot fell during this command
string STATUS_ENDED="ended"              # the episode is over
string STATUS_ERROR="error"              # the simulation failed

string status
string reason   # a code for programs, such as "crouched" or "hand_contact"; empty when there is nothing to add
string message  # the same for people
bool clipped    # a value was cut to its range, or a duration to the budget
uint32 steps    # action steps of 1/25 s that the command took

# Commanded minus achieved. base: in the robot's final base frame. eef: in the goal's frame. Otherwise 0.
geometry_msgs/Vector3 remaining_translation  # m
geometry_msgs/Vector3 remaining_rotation     # rad, as a rotation vector; for base, z is the turn that is left

RobotState state  # after the command
