# One free object. Metres, in the frame "world".
string name
geometry_msgs/Pose pose
geometry_msgs/Twist twist  # m/s and rad/s, along the world's axes
string[] contacts          # what touches it: "floor", "table", "wall", a robot link or another entity
