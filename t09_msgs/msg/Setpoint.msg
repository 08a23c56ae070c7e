# The target of one action step. Poses are in the frame "base_footprint". There are 20 values:
#   0-2    vx, vy (m/s) and wz (rad/s)
#   3      crouch level, 0 (standing) to 1
#   4-10   left palm: x, y, z (m), qw, qx, qy, qz
#   11-17  right palm
#   18-19  left and right closure, 0 (open) to 1
float64[] values
