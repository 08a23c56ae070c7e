# Consecutive steps of truth/scene_state, once more. Only bags have it: `ros2 bag play` does not wait
# for subscribers and keeps 10 messages a topic, so a judge takes the steps that it missed from here.
SceneState[] states
