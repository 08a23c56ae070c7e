"""The two ways to run Isaac Lab. They differ only in physics, renderer and device."""

from typing import Any

from isaaclab.sim import SimulationCfg
from isaaclab.sim.spawners.materials import RigidBodyMaterialBaseCfg
from isaaclab.utils.configclass import configclass

from t09_sim.backends.catalog import EngineChoice
from t09_sim.task.config import TaskConfig


@configclass
class Profile:
    """What Isaac Lab's launcher reads to decide which runtime to start."""

    sim: Any = None
    renderer: Any = None


def make_profile(choice: EngineChoice, task: TaskConfig) -> tuple[Profile, dict[str, Any]]:
    """The profile, and the arguments for `launch_simulation`."""
    if choice.name == "isaacsim":
        from isaaclab_physx.physics import PhysxCfg
        from isaaclab_physx.renderers import IsaacRtxRendererCfg

        physics, renderer, device = PhysxCfg(), IsaacRtxRendererCfg(), choice.device or "cuda:0"
    else:
        from isaaclab_newton.renderers import NewtonWarpRendererCfg
        from isaaclab_ov.physics import OvPhysxCfg

        physics, renderer, device = OvPhysxCfg(), NewtonWarpRendererCfg(), choice.device or "cpu"
    friction = task.ball.friction
    sim = SimulationCfg(
        dt=1 / task.timing.physics_rate,
        device=device,
        physics=physics,
        physics_material=RigidBodyMaterialBaseCfg(
            static_friction=friction, dynamic_friction=friction
        ),
        use_newton_actuators=False,
        save_logs_to_file=False,
    )
    arguments = {
        "device": device,
        "visualizer": ["kit"] if choice.window else ["none"],
        "enable_cameras": True,
    }
    profile = Profile()
    profile.sim, profile.renderer = sim, renderer
    return profile, arguments
