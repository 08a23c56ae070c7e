# Where one palm should go, in the frame of its goal.
bool move                     # false leaves this palm where it is
geometry_msgs/Point position  # m
geometry_msgs/Vector3 rpy     # rad about the frame's fixed x, then y, then z axis
bool keep_orientation         # true leaves out rpy: the palm stays turned as it is
