# What the robot knows of itself. Poses are in the frame "world": metres, z up, the floor at z = 0.
std_msgs/Header header  # the stamp of the images that show this state
string episode_id

geometry_msgs/Pose pelvis_pose  # x forwards, y left, z up
float64 pelvis_height           # m above the floor
geometry_msgs/Pose start_pose   # the pelvis at the start of the episode

geometry_msgs/Pose left_palm_pose   # x along the open fingers; the palm faces -y
geometry_msgs/Pose right_palm_pose  # x along the open fingers; the palm faces +y
float64 left_hand_closure           # measured, 0 (open) to 1 (closed); stays below 1 around an object
float64 right_hand_closure

float64 crouch_level  # 0 (standing) to 1 (deepest)
bool fallen           # once true, every command is rejected

Budget budget
CommandFeedback last_feedback
