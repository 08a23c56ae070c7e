# Nav2 (Jazzy) for the G1. nav2.launch.py points /scan, /odom, /map and /cmd_vel at the simulator.
bt_navigator:
  ros__parameters:
    global_frame: world
    robot_base_frame: base_footprint
    odom_topic: /odom
    # In ms. The defaults are too short on a machine that simulates as well.
    default_server_timeout: 1000
    default_cancel_timeout: 1000
    wait_for_service_timeout: 5000
    bt_loop_duration: 50
    navigators: [navigate_to_pose, navigate_through_poses]
    navigate_to_pose: {plugin: "nav2_bt_navigator::NavigateToPoseNavigator"}
    navigate_through_poses: {plugin: "nav2_bt_navigator::NavigateThroughPosesNavigator"}

controller_server:
  ros__parameters:
    controller_frequency: 10.0
    odom_topic: /odom
    failure_tolerance: 1.0
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: "nav2_controller::SimpleProgressChecker"
      required_movement_radius: 0.2
      movement_time_allowance: 15.0
    goal_checker:
      plugin: "nav2_controller::SimpleGoalChecker"
      xy_goal_tolerance: 0.12
      yaw_goal_tolerance: 0.2
      stateful: true
    FollowPath:
      plugin: "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
      desired_linear_vel: 0.35
      lookahead_dist: 0.6
      transform_tolerance: 0.3
      # The walkers need a step or two to stop, so they arrive slowly.
      approach_velocity_scaling_dist: 0.8
      min_approach_linear_velocity: 0.1
      regulated_linear_scaling_min_speed: 0.15
      use_rotate_to_heading: true
      rotate_to_heading_angular_vel: 0.6
      rotate_to_heading_min_angle: 0.6
      # The walker does the ramping. A ramp from the odometry's twist, a mean, would crawl.
      max_angular_accel: 10.0
      max_allowed_time_to_collision_up_to_carrot: 0.5

planner_server:
  ros__parameters:
    planner_plugins: [GridBased]
    GridBased: {plugin: "nav2_navfn_planner::NavfnPlanner", tolerance: 0.25, allow_unknown: true}

behavior_server:
  ros__parameters:
    global_frame: world
    local_frame: odom
    robot_base_frame: base_footprint
    transform_tolerance: 0.3
    max_rotational_vel: 0.6
    min_rotational_vel: 0.2
    behavior_plugins: [spin, backup, wait]
    spin: {plugin: "nav2_behaviors::Spin"}
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}

# What both costmaps share.
/**:
  ros__parameters:
    # Around base_footprint, while it walks with its arms at rest. The hands are the front.
    footprint: "[[0.45, 0.33], [0.33, 0.42], [-0.1, 0.42], [-0.24, 0.2], [-0.24, -0.2], [-0.1, -0.42], [0.33, -0.42], [0.45, -0.33]]"
    obstacle_layer:
      plugin: "nav2_costmap_2d::ObstacleLayer"
      observation_sources: scan
      scan:
        topic: /scan
        data_type: LaserScan
        marking: true
        clearing: true
        inf_is_valid: true
        # The scan's frame is 0.5 m up. The default of 0 would drop every point.
        max_obstacle_height: 2.0
        obstacle_max_range: 4.0
        raytrace_max_range: 5.0
        # The LiDAR looks over low things that are nearer than this, so those must not be cleared.
        raytrace_min_range: 1.0
    inflation_layer:
      plugin: "nav2_costmap_2d::InflationLayer"
      # Wide and gentle, so that paths keep to the middle of a doorway.
      inflation_radius: 1.0
      cost_scaling_factor: 2.5

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_footprint
      rolling_window: true
      width: 4
      height: 4
      resolution: 0.05
      update_frequency: 5.0
      publish_frequency: 1.0
      plugins: [obstacle_layer, inflation_layer]

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: world
      robot_base_frame: base_footprint
      # Of a fixed size, so that a goal can lie where SLAM has not looked yet.
      rolling_window: true
      width: 20
      height: 20
      resolution: 0.05
      track_unknown_space: true
      update_frequency: 1.0
      publish_frequency: 0.5
      transform_tolerance: 0.5
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: "nav2_costmap_2d::StaticLayer"
        map_topic: /map
        map_subscribe_transient_local: true

amcl:
  ros__parameters:
    global_frame_id: world
    odom_frame_id: odom
    base_frame_id: base_footprint
    scan_topic: /scan
    map_topic: /map
    robot_model_type: "nav2_amcl::OmniMotionModel"
    # The odometry drifts slowly.
    alpha1: 0.01
    alpha2: 0.01
    alpha3: 0.01
    alpha4: 0.01
    alpha5: 0.01
    max_beams: 120
    sigma_hit: 0.08
    update_min_d: 0.15
    update_min_a: 0.2
