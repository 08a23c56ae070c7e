"""Seeded sequences of legal commands that try to topple the robot or tangle its arms."""

import json

import mujoco
import numpy as np

from support.episodes import watch
from support.getting_away import Outcome, get_away
from t09_sim.common.geometry import norm, rotation_z
from t09_sim.env.trials import Trials
from t09_sim.robot.joints import JOINT_NAMES

SIDES = ["left", "right"]
RAISE_FREELY = {"kind": "eef", "dpos": [0, 0, 0.12], "orient": "free"}


def random_command(generator, robot, home):
    kind = generator.choice(
        ["base", "base", "squat", "eef", "eef", "eef", "floor", "raise", "hand"]
    )
    side, orient = str(generator.choice(SIDES)), str(generator.choice(["hold", "free"]))
    if kind == "base" and robot.level == 0:
        velocity = generator.uniform(-1, 1, 3) * [0.5, 0.4, 0.8] * (generator.rand(3) < 0.7)
        duration, pelvis = generator.uniform(0, 3), robot.body.pelvis
        homewards = (rotation_z(-pelvis.yaw) @ (home - pelvis.position))[:2]
        if norm(homewards) > 0.4:  # stay clear of table and walls
            velocity[:2], duration = np.abs(velocity[:2]) * np.sign(homewards), min(duration, 1.5)
        return dict(zip(("vx", "vy", "wz"), velocity, strict=True), duration=duration)
    if kind in ("base", "squat"):
        level = 0 if kind == "base" else generator.choice([0, 1, 1, 1, generator.rand()])
        return {"kind": "squat", "level": level}
    if kind == "hand":
        return {"kind": "hand", "side": side, "close": generator.rand()}
    if kind == "raise":
        return RAISE_FREELY | {"arm": side}
    if kind == "floor":
        dpos = [*generator.uniform(-0.1, 0.1, 2), -generator.uniform(0.3, 0.9)]
        return {"kind": "eef", "arm": side, "dpos": dpos, "orient": orient}
    dpos = generator.uniform(-1, 1, 3) * generator.choice([0.1, 0.3, 0.55])
    drpy = generator.uniform(-1, 1, 3) * generator.choice([0, 0.5, 3])
    return {"kind": "eef", "arm": side, "dpos": list(dpos), "drpy": list(drpy), "orient": orient}


class SelfContact:
    """Measures arms against legs and trunk on the URDF's own shapes, not on the IK's capsules."""

    def __init__(self, description):
        spec = description.mujoco_spec("collision")
        for geom in spec.geoms:
            link = geom.parent.name
            is_arm = any(part in link for part in ("shoulder_yaw", "elbow", "wrist", "hand"))
            geom.contype, geom.conaffinity = (1, 0) if is_arm else (0, int("shoulder" not in link))
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.joints = [self.model.joint(name).qposadr[0] for name in JOINT_NAMES]
        self.deepest = 0.0

    def measure(self, joint_positions):
        self.data.qpos[self.joints] = joint_positions
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_collision(self.model, self.data)
        self.deepest = max(self.deepest, -self.data.contact.dist.min(initial=0))


def run_commands(episode, generator, choose, length, on_step=lambda *_: None):
    """A fifth of them are canceled on the way."""
    records = []
    for _ in range(length):
        command = json.dumps(choose())
        cancel_at = generator.randint(60) if generator.rand() < 0.2 else -1
        records.append(watch(episode, command, on_step, cancel_at))
    return records


def run_sequence(simulation, seed, length=30):
    """Returns the outcome, and how deep an arm got into the body."""
    generator, trials = np.random.RandomState(seed), Trials(simulation, seed)
    contact, robot = SelfContact(simulation.description), trials.robot
    home = robot.body.pelvis.position
    records = run_commands(
        trials.episode,
        generator,
        lambda: random_command(generator, robot, home),
        length,
        lambda *_: contact.measure(robot.body.joint_positions),
    )
    stood_up, walked_off = get_away(trials.episode, np.array([0.0, 1.0, 0.0]))
    trials.episode.end("done")
    return Outcome(records, robot.fallen, False, stood_up, walked_off), contact.deepest
