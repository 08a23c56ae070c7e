# The ways in which the agent has moved the robot so far. It is sent whenever there is a new one.
std_msgs/Header header
string episode_id
string[] ways  # sorted: the kinds of its commands, such as "base" or "step", and "cmd_vel"
