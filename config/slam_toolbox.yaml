# slam_toolbox (Jazzy) for the G1. The map is in `world`, which is where `odom` was at the start.
slam_toolbox:
  ros__parameters:
    mode: mapping
    map_frame: world
    odom_frame: odom
    base_frame: base_footprint
    scan_topic: /scan
    resolution: 0.05
    min_laser_range: 0.3
    max_laser_range: 12.0
    map_update_interval: 1.0
    transform_publish_period: 0.05
    transform_timeout: 0.5
    # Rooms are small, and a walk is slow.
    minimum_time_interval: 0.4
    minimum_travel_distance: 0.2
    minimum_travel_heading: 0.3
