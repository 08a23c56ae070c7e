# The robot: cameras, command limits and controllers. Metres, seconds, newtons and radians, unless a
# key says otherwise. Arm and hand values are the right side's; the left side mirrors them.
# To change a value, put it under `robot:` in a file of your own and pass that as `config`.

cameras:
  width: 640
  height: 480
  noise: 3.0  # standard deviation, in grey levels of 255
  depth: false  # as --depth
  # A mount of another name adds a camera; give all four of its keys.
  mounts:     # rpy turns a camera that looks along its link's x axis, with z up
    cam_head: {link: torso_link, position: [0.075, 0.0, 0.43], rpy: [0.0, 0.70, 0.0], fovy_deg: 75}
    cam_left_wrist:
      {link: left_hand_palm_link, position: [0.0, -0.06, 0.07], rpy: [-1.57, 0.55, -0.2], fovy_deg: 80}
    cam_right_wrist:
      {link: right_hand_palm_link, position: [0.0, 0.06, 0.07], rpy: [1.57, 0.55, 0.2], fovy_deg: 80}

# The Livox Mid-360, which hangs upside down in the head.
lidar:
  enabled: false  # as --lidar
  position: [0.0002835, 0.00003, 0.428434]  # on torso_link
  rpy: [3.141592653589793, 0.0511, 0.0]
  noise: 0.01  # standard deviation of a range
  scan_heights: [0.06, 1.4]  # above the floor: what lies between them is in the level scan

# Each episode draws its errors from these ranges, and their directions.
odometry:
  drifts: false  # as --odometry drifting
  slip: [0.018, 0.022]  # the share of the way that is walked
  heading_deg_per_min: [2.0, 4.0]

# The motors, as a program that commands them itself finds them. 0 makes each flaw go away.
motors:
  enabled: false  # --unitree turns it on
  gantry: false   # as gantry:=true
  delay: [0.0, 0.0]  # of joint commands; each episode draws one from this range
  encoder_noise: [0.0, 0.0]  # standard deviations of a joint's angle and speed
  imu_noise: [0.0, 0.0, 0.0]  # and of an IMU's orientation, turning and acceleration

payload: 0.0  # kg more in the torso, of which no controller is told
disturbed: false  # as --disturb

base:
  max_speed: [0.5, 0.4, 0.8]  # vx, vy, wz
  default_duration: 1.0
  braking_steps: 5
  turn_extra_steps: 25
  turn_tolerance: 0.02
  # x, y and z ranges in the base frame, into which a palm is drawn before a walk
  carry_box: [[-0.05, 0.34], [-0.40, 0.0], [0.76, 1.2]]
  blocked_force: 25.0  # against the direction of travel; less on a foot that is in the air

squat:
  full_travel_time: 4.8  # from level 0 to 1, at the fastest
  stillness_timeout: 2.5
  settling_steps: 10
  deepest: {hip_pitch: -2.2, knee: 2.3, ankle_pitch: -0.75, waist_pitch: 0.35}

eef:
  step_distance: 0.01  # at least one action step for each
  step_angle: 0.05
  settling_steps: 20
  max_distance: 1.0
  position_tolerance: 0.005
  angle_tolerance: 0.08
  blocked_force: 12.0  # pressing against the direction of travel

hand:
  steps: 15
  # thumb 0, 1, 2; middle finger 0, 1; index finger 0, 1
  open: [0.0, 0.6, 0.0, 0.0, 0.0, 0.0, 0.0]
  closed: [0.0, -0.3, -1.1, 0.8, 1.3, 0.8, 1.3]

# A grasp that works, as the manual describes it to agents.
grasp:
  ball_in_palm: [0.07, 0.06, 0.0]
  palm_rpy: [-1.57, 0.66, -0.4]  # in the base frame
  empty_closure: 0.95  # a closed hand that measures more than this holds nothing
  ball_from_pelvis: [0.26, -0.27]    # in the base frame, standing, before the squat
  goal_from_pelvis: [0.42, -0.16]

# shoulder pitch, roll, yaw; elbow; wrist roll, pitch, yaw
arm_rest: [0.25, -0.35, -0.25, -0.1, 0.0, 0.0, 0.0]

# Stiffness and damping, by the first key that is part of a joint's name. While walking, legs and
# waist have the policy's gains. More damping at the ankles makes the light feet chatter.
gains:
  hip: [700, 30]
  knee: [700, 30]
  ankle_pitch: [600, 12]
  ankle_roll: [200, 4]
  waist: [500, 20]
  shoulder: [200, 8]
  elbow: [200, 8]
  wrist: [80, 3]
  hand: [6, 0.15]

# The robot has fallen once its pelvis is this much lower, or more tilted, than its crouch level
# has it; or once both feet are so tilted, or a knee is on the floor.
fall: {drop: 0.25, tilt: 0.7}
