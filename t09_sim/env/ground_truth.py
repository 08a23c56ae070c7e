"""The scene's true state as numbers, for reinforcement learning that is marked as privileged."""

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from t09_sim.common.geometry import Pose, vector
from t09_sim.env.episode import Episode
from t09_sim.robot.setpoints import seen_from

_MOST_THINGS, _LARGEST = 16, 100.0
_ROBOT_NUMBERS, _THING_NUMBERS = 16, 12
_UNTURNED = vector([1, 0, 0, 0])


def make_truth_space() -> spaces.Box:
    return spaces.Box(-_LARGEST, _LARGEST, (_ROBOT_NUMBERS + _MOST_THINGS * _THING_NUMBERS,))


def describe_truth(episode: Episode) -> NDArray[np.float32]:
    """docs/reinforcement-learning.md has the layout."""
    scene, state, body = episode.setup.scene, episode.scene_state, episode.simulation.robot.body
    footprint = episode.simulation.robot.measured.footprint
    target = seen_from(footprint, Pose(vector(scene.target), _UNTURNED)).position
    robot = [*body.pelvis.to_list(), *body.linear_velocity, *body.angular_velocity, *target]
    things = np.zeros((_MOST_THINGS, _THING_NUMBERS))
    names = sorted(state.objects, key=lambda name: name != scene.subject)
    for row, name in zip(things, names, strict=False):
        thing, joint = state.objects[name], state.joints.get(name)
        pose, velocity = seen_from(footprint, thing.pose), thing.velocity @ footprint.rotation
        row[:] = 1, *pose.to_list(), *velocity, joint.position if joint else 0
    numbers = np.nan_to_num(np.concatenate([robot, things.ravel()]))
    return np.asarray(numbers.clip(-_LARGEST, _LARGEST), np.float32)
