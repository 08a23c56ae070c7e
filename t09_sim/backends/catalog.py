"""Choosing an engine by name. Each is imported late: it takes seconds, or is not installed."""

from contextlib import suppress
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
# What Isaac Lab imports only as it builds a scene, in seconds. None of it starts a thread.
_ISAAC_LAB_PARTS = (
    "t09_sim.backends.isaaclab.physics",
    "t09_sim.backends.isaaclab.scene",
    "isaaclab_ov.assets.articulation.articulation",
    "isaaclab_ov.assets.rigid_object.rigid_object",
    "isaaclab_ov.sensors.contact_sensor.contact_sensor",
)


def import_ahead(name: str) -> None:
    """For a process of which copies will open the engine."""
    for module in _ISAAC_LAB_PARTS if name == "isaaclab" else ():
        with suppress(ImportError):  # another version's layout only costs time
            import_module(module)


def open_backend(setup: "EngineSetup") -> "Backend":
    module, name = BACKENDS[setup.name]
    return getattr(import_module(f"t09_sim.backends.{module}"), name)(setup)
