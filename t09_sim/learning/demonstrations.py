"""A stored episode as a learned policy would have seen it: frames, each with its action."""

from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, norm
from t09_sim.env.options import SimOptions
from t09_sim.env.resimulation import resimulate
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import naming_damage
from t09_sim.robot.setpoints import SETPOINT_NAMES, VELOCITY
from t09_sim.scene.state import SceneState
from t09_sim.tasks.loading import task_of

_SAME_ACTION, _STILL_TURN, _STILL_SHIFT = 2e-4, 0.004, 0.0005  # and rad and m in one step


@dataclass(frozen=True, eq=False)
class Demonstration:
    """States, and the action that leads from each to the next."""

    states: list[SceneState]
    actions: NDArray[np.float32]

    def list_steps(self, *, skips_pauses: bool, last_steps: int) -> list[int]:
        """In a pause, the robot waits for a clock, which no camera shows. The last one is kept."""
        steps = range(len(self.actions))
        end = len(steps) - last_steps
        return [it for it in steps if not (skips_pauses and 0 < it < end and self._pauses(it))]

    def _pauses(self, step: int) -> bool:
        action, (state, after) = self.actions[step], self.states[step : step + 2]
        if action[VELOCITY].any() or np.abs(action - self.actions[step - 1]).max() > _SAME_ACTION:
            return False
        shifts = (
            it.pose.position - state.objects[name].pose.position
            for name, it in after.objects.items()
        )
        turn = np.abs(after.joint_positions - state.joint_positions).max()
        return bool(turn < _STILL_TURN) and all(norm(it) < _STILL_SHIFT for it in shifts)


def has_setpoints(episode: Path) -> bool:
    """Without them, both states and actions come from a new simulation of its commands."""
    return (episode / "setpoints.jsonl").exists()


def read_demonstration(stored: StoredEpisode) -> Demonstration:
    """Raises InputError with the reason if the episode gives none."""
    if stored.config.robot.motors.enabled:
        raise InputError("its program commanded the motors, which no setpoint can describe")
    with naming_damage(stored.path / "setpoints.jsonl"):
        rows: list[Any]
        if has_setpoints(stored.path):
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
