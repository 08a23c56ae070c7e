"""An episode in this process whose motors a program can command."""

from functools import cache

import numpy as np

from support.trajectories import start_episode
from t09_sim.env.options import SimOptions
from t09_sim.robot.motors import KD, KP, Q
from t09_sim.tasks.config import Config


@cache
def open_motors(policy="holosoma", backend="mujoco", payload=0.0, **motors):
    config = Config.from_dict({"robot": {"motors": motors, "payload": payload}}).with_motors()
    options = SimOptions(policy=policy, backend=backend, renderer="opengl")
    return options.open_simulation(config)


def start(policy="holosoma", seed=0, **settings):
    return start_episode(open_motors(policy, **settings), seed)


def wait(episode, seconds, meanwhile=lambda: None):
    for _ in range(round(25 * seconds)):
        meanwhile()
        episode.drive(None)
    return episode.scene_state


def targets_for(angles, kp, kd):
    targets = np.zeros((len(angles), 5))
    targets[:, Q], targets[:, KP], targets[:, KD] = angles, kp, kd
    return targets


def stiff_pose(episode):
    """Targets that keep the robot standing as it is."""
    return targets_for(episode.scene_state.joint_positions[:29], 1000, 10)


def check_gantry(episode):
    """It lifts the robot, whose legs then follow their targets."""
    before = episode.scene_state.pelvis.position
    targets = targets_for(np.zeros(29), 100, 2)
    targets[3, Q] = 1.0
    state = wait(episode, 3, lambda: episode.motors.send("body", targets))
    assert 0.08 < state.pelvis.position[2] - before[2] < 0.25 and state.pelvis.tilt < 0.3
    assert abs(state.joint_positions[3] - 1) < 0.1
    assert not episode.simulation.reading.contact_forces[:2].any()


def weigh(episode):
    """By the force on the feet, kg."""
    wait(episode, 0.6)
    return episode.simulation.reading.contact_forces[:2, 2].sum() / 9.81
