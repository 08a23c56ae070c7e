# How a command ended. The fields mean what they do in CommandResult.
string status  # empty before the first command
string reason
string message
bool clipped
uint32 steps
geometry_msgs/Vector3 remaining_translation
geometry_msgs/Vector3 remaining_rotation
