"""Our tasks for `lerobot-eval` and `lerobot-train`.

Give them `--env.discover_packages_path=t09_sim.lerobot_plugin --env.type=t09`.
"""
