"""Streams of setpoints that no sensible policy would send."""

import numpy as np

from t09_sim.common.geometry import norm
from t09_sim.env.episode import Episode, make_setup
from t09_sim.robot.requests import Request
from t09_sim.robot.setpoints import LEVEL, PALM, VELOCITY

KINDS = ("random", "jumping", "oscillating")


def start(simulation, seed=0, layout=0, **options):
    episode = Episode(simulation, make_setup(simulation, seed, layout), **options)
    return episode, episode.robot_state().as_setpoint()


def follow(episode, rows):
    for _ in episode.run(
        Request.from_fields({"kind": "step", "setpoints": np.array(rows).tolist()})
    ):
        pass
    return episode.feedback


def draw_setpoint(generator):
    """Anywhere in and beyond reach: into the floor, the body and the table too."""
    row = generator.uniform(-1, 1, 20)
    row[VELOCITY] *= generator.choice([0, 1])
    row[LEVEL] = generator.choice([0, 0, generator.uniform(0, 1), 1])
    for part in PALM.values():
        row[part][:3] = generator.uniform([-0.5, -0.8, -0.1], [0.9, 0.8, 1.6])
    return row


def draw_stream(kind, seed, steps):
    generator = np.random.default_rng(seed)
    if kind == "random":  # about a centre, or the draws would only average out
        center = draw_setpoint(generator)
        rows = center + generator.normal(0, generator.choice([0.05, 0.5]), (steps, 20))
        rows[:, LEVEL] *= generator.choice([0, 1])
        return rows
    if kind == "jumping":
        rows = []
        while len(rows) < steps:
            rows += [draw_setpoint(generator)] * generator.choice([3, 15, 50, 150])
        return np.array(rows[:steps])
    one, other = draw_setpoint(generator), draw_setpoint(generator)
    swing = np.sin(np.arange(steps) * generator.uniform(0.2, 3) * 2 * np.pi / 25)
    swing = np.sign(swing) if generator.random() < 0.5 else swing
    return one + (other - one) * (swing[:, None] + 1) / 2


def survives(simulation, kind, seed, steps=400):
    """Odd seeds begin at the table."""
    episode, held = start(simulation, seed, photograph=lambda _keep: None)
    if seed % 2:
        way = episode.robot_state().pelvis.to_local(episode.setup.scene["table_top"].position)
        held[:2] = 0.35 * way[:2] / norm(way[:2])
        follow(episode, [held] * round(25 * (norm(way[:2]) - 0.6) / 0.35))
    follow(episode, draw_stream(kind, seed, steps))
    episode.end("done")
    return not episode.scene_state.fallen and episode.scene_state.physics_ok
