# The judge's thresholds and points.
float64 near_ball_distance      # m, pelvis to ball, horizontally
float64 near_hand_distance      # m, palm to ball
float64 lift_height             # m, the ball's centre above the floor
float64 standing_pelvis_height  # m
float64 upright_tilt            # rad, the pelvis's z axis from the vertical
float64 rest_height_min         # m, the ball's centre above the table top
float64 rest_height_max         # m
float64 rest_speed              # m/s
float64 rest_spin               # rad/s
uint32 final_steps              # action steps through which success has to hold
float64 success_points
float64[] milestone_points      # in the order of the chain, from walked_to_ball to in_goal_area
