# Ground truth after one action step, in a scene with more than one free object.
SceneState state      # as on truth/scene_state, whose ball_* fields are the object to be picked
ObjectState[] others  # every other free object
