# The rules of the task. Metres, seconds, kilograms and radians, unless a key says otherwise.
# To change a value, put it under `task:` in a file of your own and pass that as `config`.

timing:
  action_rate: 25      # Hz; one action step is the unit of the budget
  control_rate: 50
  physics_rate: 200
  final_duration: 1.0  # simulated after the agent's turn, then judged
  idle_timeout: 7200   # wall time without a command
  episode_timeout: 3600  # wall time for an agent that the launch file starts

budget: {commands: 200, steps: 3000}

gives_map: false  # as --map

room: {size: [8.0, 8.0, 2.8], tile: 0.5}
table: {center: [2.0, 0.0], size: [0.7, 1.2], height: 0.70, thickness: 0.04, leg: 0.06}
ball:
  radius: 0.04
  mass: 0.06
  friction: 1.0
  spin_friction: 0.01      # the most torque for each newton of contact force
  rolling_friction: 0.002  # likewise
  angular_damping: 20.0    # 1/s; on PhysX, stands in for those two while the robot holds the ball

colors:
  red: [0.85, 0.08, 0.08]
  blue: [0.08, 0.25, 0.90]
  green: [0.08, 0.70, 0.15]
  yellow: [0.95, 0.88, 0.08]
  purple: [0.60, 0.12, 0.80]

start:
  heading_error_deg: 30  # by how much the heading can miss the ball
  approach_deg: 20       # by how much the line from robot to ball can miss the table's normal

# Each pair is a range that is drawn from uniformly. ball_gap and goal_inset (to the goal's centre)
# are measured from the table's front edge; ball_y and goal_y from its centre line.
layouts:
  - &baseline
    name: baseline
    mirrored: false
    ball_gap: [0.40, 0.55]
    ball_y: [-0.45, -0.15]
    robot_distance: [1.2, 2.2]
    goal_edge: 0.20
    goal_inset: [0.14, 0.20]
    goal_y: [-0.35, 0.0]
  - {<<: *baseline, name: mirror, mirrored: true}
  - <<: *baseline
    name: hard
    ball_gap: [0.70, 1.00]
    ball_y: [-1.10, -0.70]
    robot_distance: [1.8, 2.2]
    goal_edge: 0.12

judge:
  near_ball_distance: 0.60
  near_hand_distance: 0.15
  lift_height: 0.15
  standing_pelvis_height: 0.65
  upright_tilt: 0.5
  rest_height_min: 0.035
  rest_height_max: 0.06
  rest_speed: 0.02
  rest_spin: 0.2
  success_points: 100
  milestone_points:
    walked_to_ball: 5
    hand_near_ball: 10
    lifted: 25
    standing_with_ball: 15
    over_table: 10
    in_goal_area: 15
