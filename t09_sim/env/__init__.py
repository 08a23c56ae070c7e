"""Episodes without ROS. `gymnasium.make("t09_sim.env:T09-v0")` imports this module."""

import gymnasium

# Gymnasium's passive checker fails at every step once the first reset has been refused.
gymnasium.register("T09-v0", "t09_sim.env.gymnasium_env:T09Env", disable_env_checker=True)
