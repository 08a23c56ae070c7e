"""A stored episode as a learned policy would have seen it: frames, each with its action."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array
from t09_sim.env.observations import Observer
from t09_sim.env.options import SimOptions
from t09_sim.env.resimulation import resimulate
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import naming_damage
from t09_sim.robot.policy_inputs import IMAGE_PREFIX, STATE_KEY
from t09_sim.robot.setpoints import SETPOINT_NAMES, STATE_NAMES
from t09_sim.scene.state import SceneState
from t09_sim.tasks.loading import task_of


@dataclass(frozen=True, eq=False)
class Demonstration:
    """States, and the action that leads from each to the next."""

    states: list[SceneState]
    actions: NDArray[np.float32]


def describe_features(stored: StoredEpisode, image_size: int) -> dict[str, Any]:
    """In LeRobot's terms."""
    cameras = stored.config.robot.cameras
    shape = [image_size or cameras.height, image_size or cameras.width, 3]
    video = {"dtype": "video", "shape": shape, "names": ["height", "width", "channels"]}
    return {IMAGE_PREFIX + name: video for name in cameras.mounts} | {
        key: {"dtype": "float32", "shape": [len(names)], "names": list(names)}
        for key, names in ((STATE_KEY, STATE_NAMES), ("action", SETPOINT_NAMES))
    }


def has_setpoints(stored: StoredEpisode) -> bool:
    """Without them, both states and actions come from a new simulation of its commands."""
    return (stored.path / "setpoints.jsonl").exists()


def read_demonstration(stored: StoredEpisode) -> Demonstration:
    """Raises InputError with the reason if the episode gives none."""
    if stored.config.robot.motors.enabled:
        raise InputError("its program commanded the motors, which no setpoint can describe")
    with naming_damage(stored.path / "setpoints.jsonl"):
        rows: list[Any]
        if has_setpoints(stored):
            states, rows = stored.states, stored.rows("setpoints.jsonl")
        else:
            states, rows = _simulate_again(stored)
        actions = np.array(rows, np.float32).reshape(len(states) - 1, len(SETPOINT_NAMES))
    if not all(state.physics_ok for state in states):
        raise InputError("its physics failed")
    return Demonstration(states, actions)


def _simulate_again(stored: StoredEpisode) -> tuple[list[SceneState], list[Array]]:
    setup, lack = stored.setup, "it was stored without setpoints, and"
    if not stored.has_all_inputs:
        raise InputError(f"{lack} this real-time run cannot be simulated again")
    if setup.backend != "mujoco" and not find_spec("isaaclab"):
        raise InputError(
            f"{lack} simulating it again needs Isaac Lab: use .venv-isaaclab/bin/t09 export"
        )
    task = task_of(setup, "").spec
    options = SimOptions.parse({"backend": setup.backend, "policy": setup.policy, "task": task})
    states, rows = list[SceneState](), list[Array]()
    with closing(options.open_simulation(stored.config)) as simulation:
        replay = resimulate(stored, simulation, states.append, rows.append)
    if not replay.confirms:
        raise InputError(f"{lack} does not repeat when simulated again: {replay.detail}")
    return states, rows


def draw_frames(
    stored: StoredEpisode, demonstration: Demonstration, image_size: int
) -> Iterator[dict[str, Any]]:
    setup = stored.setup
    with closing(Observer(stored.config, setup.scene, image_size)) as observer:
        for state, action in zip(demonstration.states, demonstration.actions, strict=False):
            inputs = observer.policy_inputs(state, (setup.seed, setup.layout, state.step))
            yield inputs | {"action": action, "task": setup.instruction}
