# Ground truth after one action step. Metres, in the frame "world".
std_msgs/Header header
string episode_id
uint32 step        # 0 is the start; no number is skipped
bool end           # the last message of the episode
string end_reason  # set through the last second, which follows the end of the agent's turn
string error       # why the episode cannot be judged; empty if it can

geometry_msgs/Pose ball_pose
geometry_msgs/Twist ball_twist  # m/s and rad/s, along the world's axes
string[] ball_contacts          # what touches the ball: "floor", "table", "wall" or a robot link's name

geometry_msgs/Pose pelvis_pose
geometry_msgs/Pose left_palm_pose
geometry_msgs/Pose right_palm_pose
float64[] joint_positions  # rad, in the order of joint_states
float64 crouch_level       # 0 (standing) to 1 (deepest)
bool fallen
bool physics_ok            # false after a non-finite state or the engine's instability warning

uint32 commands_used
uint32 steps_used  # of the budget, so without the last second
