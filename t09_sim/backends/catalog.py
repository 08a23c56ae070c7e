"""Choosing an engine by name. Each is imported late: it takes seconds, or is not installed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from t09_sim.backends.protocol import Backend, EngineSetup

_ISAAC_LAB = ("isaaclab.physics", "IsaacLabBackend")
BACKENDS = {
    "mujoco": ("mujoco.physics", "MujocoBackend"),
    "isaaclab": _ISAAC_LAB,
    "isaacsim": _ISAAC_LAB,
}


def open_backend(setup: "EngineSetup") -> "Backend":
    module, name = BACKENDS[setup.name]
    return getattr(import_module(f"t09_sim.backends.{module}"), name)(setup)
