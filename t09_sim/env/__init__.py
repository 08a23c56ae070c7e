"""Episodes without ROS. `gymnasium.make("t09_sim.env:T09-v0")` imports this module."""

import gymnasium

gymnasium.register("T09-v0", "t09_sim.env.gymnasium_env:T09Env")
