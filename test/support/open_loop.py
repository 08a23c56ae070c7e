"""Plays a stored episode's actions through Gymnasium, without looking."""

import gymnasium


def play_open_loop(actions, seed, layout, **options):
    """The last `info`, and the sum of the rewards."""
    with gymnasium.make("t09_sim.env:T09-v0", cameras=(), **options) as env:
        env.reset(seed=seed, options={"layout": layout})
        total = 0.0
        for action in [*actions, *[actions[-1]] * 50]:  # success has to hold for a second
            _, reward, terminated, truncated, info = env.step(action)
            total += reward
            if terminated or truncated:
                break
    return info, total
