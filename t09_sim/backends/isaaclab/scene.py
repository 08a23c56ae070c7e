"""The world as an Isaac Lab scene configuration."""

from typing import Any

import isaaclab.sim as spawn
import numpy as np
from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.assets import ArticulationCfg, AssetBaseCfg, RigidObjectCfg, VisualMaterialCfg
from isaaclab.scene import InteractiveSceneCfg
from isaaclab.sensors import CameraCfg, ContactSensorCfg
from isaaclab.sim import schemas
from isaaclab_physx.sim.schemas import PhysxArticulationCfg, PhysxRigidBodyCfg

from t09_sim.backends.isaaclab.usd import link_paths, robot_usd, room_usd
from t09_sim.backends.protocol import World
from t09_sim.robot.cameras import Camera
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.task.room import GOAL_THICKNESS, room_boxes

ROOT = "{ENV_REGEX_NS}"
_FOCAL_LENGTH = 24.0  # any will do; the aperture follows from it


def goal_names(world: World) -> dict[float, str]:
    """A shape cannot change its size, so there is one goal for each edge."""
    edges = sorted({layout.goal_edge for layout in world.task.layouts})
    return {edge: f"goal_{index}" for index, edge in enumerate(edges)}


def make_scene_config(world: World, renderer: Any) -> tuple[InteractiveSceneCfg, list[str]]:
    """The configuration, and what the columns of the ball's contact sensor are called."""
    usd = robot_usd(world.robot)
    links = {name: f"{ROOT}/Robot/{path}" for name, path in link_paths(usd).items()}
    surfaces = {
        box.surface: f"{ROOT}/Room/{box.surface}" for box in room_boxes(world.task) if box.surface
    }
    touchable = surfaces | links
    parts = {
        "room": AssetBaseCfg(
            prim_path=f"{ROOT}/Room", spawn=spawn.UsdFileCfg(usd_path=str(room_usd(world.task)))
        ),
        # For RTX; the Warp renderer brings its own light.
        "lamp": AssetBaseCfg(
            prim_path="/World/Lamp",
            spawn=spawn.SphereLightCfg(radius=0.4, intensity=60_000),
            init_state=AssetBaseCfg.InitialStateCfg(pos=(0, 0, world.task.room.size[2] - 0.45)),
        ),
        "robot": _robot(world, str(usd)),
        "ball": _ball(world),
        **{name: _goal(name, edge) for edge, name in goal_names(world).items()},
        "link_contacts": ContactSensorCfg(prim_path=f"{ROOT}/Robot/.*"),
        "ball_contacts": ContactSensorCfg(
            prim_path=f"{ROOT}/Ball", filter_prim_paths_expr=list(touchable.values())
        ),
        **{camera.name: _camera(camera, links[camera.link], renderer) for camera in world.cameras},
    }
    for name in ("ball", *goal_names(world).values()):
        material = f"{parts[name].prim_path}/geometry/material"
        parts[f"{name}_paint"] = VisualMaterialCfg(
            prim_path=material, spawn=None, channels=("color",)
        )
    config = InteractiveSceneCfg(num_envs=1, env_spacing=0.0)
    for name, part in parts.items():
        setattr(config, name, part)
    return config, list(touchable)


def _robot(world: World, usd: str) -> ArticulationCfg:
    def by_joint(values: Any) -> dict[str, float]:
        return dict(zip(JOINT_NAMES, values.tolist(), strict=True))

    return ArticulationCfg(
        prim_path=f"{ROOT}/Robot",
        spawn=spawn.UsdFileCfg(
            usd_path=usd,
            activate_contact_sensors=True,
            rigid_props=PhysxRigidBodyCfg(
                linear_damping=0.0, angular_damping=0.0, max_depenetration_velocity=1.0
            ),
            articulation_props=PhysxArticulationCfg(
                enabled_self_collisions=False,
                solver_position_iteration_count=8,
                solver_velocity_iteration_count=1,
                sleep_threshold=0.0,
            ),
        ),
        init_state=ArticulationCfg.InitialStateCfg(pos=(0, 0, 0.8)),
        actuators={
            "all": ImplicitActuatorCfg(
                joint_names_expr=[".*"],
                stiffness=1.0,
                damping=0.1,
                armature=by_joint(world.armature),
                joint_effort_limit=by_joint(world.effort),
            )
        },
    )


def _ball(world: World) -> RigidObjectCfg:
    ball = world.task.ball
    return RigidObjectCfg(
        prim_path=f"{ROOT}/Ball",
        spawn=spawn.SphereCfg(
            radius=ball.radius,
            visual_material=spawn.PreviewSurfaceCfg(roughness=0.8),
            activate_contact_sensors=True,
            mass_props=schemas.MassCfg(mass=ball.mass),
            collision_props=schemas.UsdPhysicsCollisionCfg(collision_enabled=True),
            rigid_props=PhysxRigidBodyCfg(
                linear_damping=0.0,
                angular_damping=0.0,
                max_depenetration_velocity=1.0,
                sleep_threshold=0.0,  # a sleeping ball reports no contacts
            ),
        ),
        init_state=RigidObjectCfg.InitialStateCfg(pos=(1.0, 0, ball.radius)),
    )


def _goal(name: str, edge: float) -> RigidObjectCfg:
    return RigidObjectCfg(
        prim_path=f"{ROOT}/{name}",
        spawn=spawn.CuboidCfg(
            size=(edge, edge, GOAL_THICKNESS),
            visual_material=spawn.PreviewSurfaceCfg(roughness=0.8),
            mass_props=schemas.MassCfg(mass=1.0),
            collision_props=schemas.UsdPhysicsCollisionCfg(collision_enabled=False),
            # It touches nothing and weighs nothing, so it stays where it is put.
            rigid_props=PhysxRigidBodyCfg(disable_gravity=True),
        ),
    )


def _camera(camera: Camera, link_path: str, renderer: Any) -> CameraCfg:
    millimetres_per_pixel = _FOCAL_LENGTH / camera.intrinsics[0, 0]
    return CameraCfg(
        prim_path=f"{link_path}/{camera.name}",
        offset=CameraCfg.OffsetCfg(
            pos=tuple(camera.mount.position.tolist()),
            rot=tuple(np.roll(camera.mount.quat, -1).tolist()),
            convention="ros",
        ),
        spawn=spawn.PinholeCameraCfg(
            focal_length=_FOCAL_LENGTH,
            horizontal_aperture=float(millimetres_per_pixel * camera.width),
            vertical_aperture=float(millimetres_per_pixel * camera.height),
            clipping_range=(0.01, 15.0),
        ),
        width=camera.width,
        height=camera.height,
        data_types=["rgb"],
        update_latest_camera_pose=True,
        renderer_cfg=renderer,
    )
