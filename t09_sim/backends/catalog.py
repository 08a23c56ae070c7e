"""Choosing an engine by name."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from t09_sim.common.errors import T09Error
from t09_sim.provision.environments import has_nvidia_gpu

if TYPE_CHECKING:
    from t09_sim.backends.protocol import Backend, World

BACKENDS = ("mujoco", "isaaclab", "isaacsim")


@dataclass(frozen=True)
class EngineChoice:
    name: str = "mujoco"
    device: str = ""
    window: bool = False


def open_backend(choice: EngineChoice, world: "World") -> "Backend":
    # Engines are imported late: each takes seconds, or is not installed.
    if choice.name == "mujoco":
        from t09_sim.backends.mujoco.physics import MujocoBackend

        return MujocoBackend(world)
    if choice.device.startswith("cuda") and not has_nvidia_gpu():
        raise T09Error(f"device {choice.device} needs an NVIDIA GPU, and no driver sees one")
    from t09_sim.backends.isaaclab.physics import IsaacLabBackend
    from t09_sim.backends.isaaclab.timers import relaxed_timers

    with relaxed_timers() if choice.name == "isaaclab" else nullcontext():
        return IsaacLabBackend(world, choice)
