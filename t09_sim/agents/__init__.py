"""The built-in agents. They reach the robot through `t09_sim.client`, as any other agent does."""
