# Consecutive steps of truth/scene_objects, once more. Only bags have it; see SceneHistory.
SceneObjects[] states
