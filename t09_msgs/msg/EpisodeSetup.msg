# Ground truth that stays fixed through an episode. Metres, in the frame "world".
std_msgs/Header header
string episode_id
uint32 episode_index  # from 1, counting this simulator's episodes
int64 seed
int32 layout          # in T09, 0 baseline, 1 mirror, 2 hard
string instruction

string agent     # the label under which the result is stored
bool privileged  # the agent was told of the ground truth
string backend
string policy
string mode      # "lockstep", or "realtime", which is unranked
uint32 commands_max  # 0: no budget
uint32 steps_max

geometry_msgs/Vector3 room_size   # inside the walls, centred on the origin
geometry_msgs/Point table_center  # the middle of the top's surface
geometry_msgs/Vector3 table_size  # along x, along y, and the top's thickness
geometry_msgs/Point goal_center
float64 goal_edge
string goal_color
geometry_msgs/Point ball_start
float64 ball_radius
string ball_color
geometry_msgs/Point robot_start  # on the floor
float64 robot_start_yaw          # rad

JudgeRules rules
# The simulator's whole resolved configuration. Where the fields above do not hold the whole scene
# (with a variation, or a user's task), its key "episode" has "task", "variation" and "world".
string config_json
