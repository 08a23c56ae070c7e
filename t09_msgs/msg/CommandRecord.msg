# One goal and its outcome. Bags do not keep action calls, so this topic does.
std_msgs/Header header  # simulated time at the end of the command
string episode_id
unique_identifier_msgs/UUID goal_id
uint32 index         # from 1 within the episode; 0 if the goal did not count as a command
string command_json  # the goal as a JSON command
uint32 start_step    # the episode's action step at which it began
int32 cancel_step    # steps into the command at which a cancel took hold; -1 if none did
CommandResult result
