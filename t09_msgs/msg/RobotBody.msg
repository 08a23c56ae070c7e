# Goes with the RobotState of the same stamp.
std_msgs/Header header
geometry_msgs/Pose footprint_pose  # of the frame "base_footprint", in "world"
float64[] joint_positions          # rad, in the order of joint_states
