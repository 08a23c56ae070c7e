# All of the ground truth after one action step.
SceneState state          # as on truth/scene_state
ObjectState[] others      # as on truth/scene_objects
Contact[] robot_contacts  # all that the robot touches, but for its feet on the floor
