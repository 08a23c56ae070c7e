# What an agent is told of the running episode. The first message means that the simulator is ready.
std_msgs/Header header
string episode_id   # random; new after each reset
string instruction  # what to do; in T09 it names the ball's and the goal's colour
string rules        # ends in the line "Instruction for this episode: ..."
string manual       # frames, commands, reach and grasp
string mode         # "lockstep" or "realtime"
string[] cameras    # each has <name>/image_raw, <name>/camera_info and the frame <name>_optical_frame
bool ended
string end_reason   # empty until ended, then "done", "idle_timeout", "reset", ...
