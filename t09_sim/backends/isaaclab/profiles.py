"""The two ways to run Isaac Lab. They differ only in physics, renderer and device."""

from typing import Any

from isaaclab.sim import SimulationCfg
from isaaclab.sim.spawners.materials import RigidBodyMaterialBaseCfg
from isaaclab.utils.configclass import configclass

from t09_sim.backends.protocol import EngineSetup


@configclass
class Profile:
    """What Isaac Lab's launcher reads to decide which runtime to start."""

    sim: Any = None
    renderer: Any = None


def make_profile(setup: EngineSetup) -> tuple[Profile, dict[str, Any]]:
    """The profile, and the arguments for `launch_simulation`."""
    if setup.name == "isaacsim":
        from isaaclab_physx.physics import PhysxCfg
        from isaaclab_physx.renderers import IsaacRtxRendererCfg

        physics, renderer, device = PhysxCfg(), IsaacRtxRendererCfg(), setup.device or "cuda:0"
    else:
        from isaaclab_newton.renderers import NewtonWarpRendererCfg
        from isaaclab_ov.physics import OvPhysxCfg

        physics, renderer, device = OvPhysxCfg(), NewtonWarpRendererCfg(), setup.device or "cpu"
    sim = SimulationCfg(
        dt=1 / setup.physics_rate,
        device=device,
        physics=physics,
        physics_material=RigidBodyMaterialBaseCfg(static_friction=1.0, dynamic_friction=1.0),
        use_newton_actuators=False,
        save_logs_to_file=False,
    )
    arguments = {
        "device": device,
        "visualizer": ["kit"] if setup.window else ["none"],
        "enable_cameras": True,
    }
    profile = Profile()
    profile.sim, profile.renderer = sim, renderer
    return profile, arguments
