# Consecutive steps of truth/scene, once more. Only bags have it; see SceneHistory.
SceneTruth[] states
