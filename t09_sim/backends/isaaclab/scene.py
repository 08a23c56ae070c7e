"""A scene as an Isaac Lab scene configuration."""

from typing import Any

import isaaclab.sim as spawn
import numpy as np
from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.assets import ArticulationCfg, AssetBaseCfg, RigidObjectCfg, VisualMaterialCfg
from isaaclab.scene import InteractiveSceneCfg
from isaaclab.sensors import CameraCfg, ContactSensorCfg
from isaaclab.sim import schemas
from isaaclab_physx.sim.schemas import PhysxArticulationCfg, PhysxRigidBodyCfg
from isaaclab_physx.sim.spawners.materials import PhysxRigidBodyMaterialCfg

from t09_sim.backends.isaaclab.usd import (
    JOINTED_LINK,
    jointed_usd,
    keep_apart,
    link_paths,
    loose_usd,
    robot_usd,
    room_usd,
)
from t09_sim.backends.protocol import EngineSetup
from t09_sim.robot.cameras import Camera
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.self_collision import may_touch
from t09_sim.scene.entities import Entity
from t09_sim.scene.scene import Scene

ROOT = "{ENV_REGEX_NS}"
_FOCAL_LENGTH = 24.0  # any will do; the aperture follows from it
_STRONGEST_SPRING = 1e6  # N, or N m


def is_movable(entity: Entity) -> bool:
    """Whether it is a body of its own, which a reset can place."""
    is_paint = not (entity.solid or entity.part_of or entity.texture or entity.parts)
    return entity.is_free or is_paint


def key_of(name: str) -> str:
    """An entity's name in the Isaac Lab scene, apart from the robot's and the cameras'."""
    return f"entity_{name}"


def make_scene_config(
    setup: EngineSetup, scene: Scene, cameras: list[Camera], renderer: Any
) -> tuple[InteractiveSceneCfg, dict[str, list[str]]]:
    """The configuration, and what the columns of each moving entity's contact sensor are called."""
    usd, fixed = robot_usd(setup.robot), _list_fixed(scene)
    links = {name: f"{ROOT}/Robot/{path}" for name, path in link_paths(usd).items()}
    touchable = {name: f"{ROOT}/Room/{name}" for name in list_wholes(scene)}
    touchable |= links | {each.name: f"{ROOT}/{key_of(each.name)}" for each in scene.free}
    touchable |= {each.name: _link_path(ROOT, each) for each in scene.jointed}
    usual = 0.5 if setup.name == "isaaclab" else 1.0  # ovphysx ignores the profile's material
    movable = {key_of(each.name): _body(each, usual) for each in scene.entities if is_movable(each)}
    parts = {
        "room": AssetBaseCfg(
            prim_path=f"{ROOT}/Room", spawn=spawn.UsdFileCfg(usd_path=str(room_usd(fixed)))
        ),
        # For RTX; the Warp renderer brings its own light.
        "lamp": AssetBaseCfg(
            prim_path="/World/Lamp",
            spawn=spawn.SphereLightCfg(radius=0.4, intensity=60_000),
            init_state=AssetBaseCfg.InitialStateCfg(pos=(0, 0, scene.room_size[2] - 0.45)),
        ),
        "robot": _robot(setup, str(usd)),
        **movable,
        **{key_of(each.name): _jointed(each) for each in scene.jointed},
        "link_contacts": ContactSensorCfg(prim_path=f"{ROOT}/Robot/.*"),
        **{f"camera_{it.name}": _camera(it, links[it.link], renderer) for it in cameras},
    }
    columns = {it.name: [name for name in touchable if name != it.name] for it in scene.moving}
    for name, others in columns.items():
        parts[f"contacts_{name}"] = ContactSensorCfg(
            prim_path=touchable[name], filter_prim_paths_expr=[touchable[each] for each in others]
        )
    for key in (key_of(it.name) for it in scene.entities if is_movable(it) and not it.parts):
        paint = f"{ROOT}/{key}/geometry/material"
        parts[f"paint_{key}"] = VisualMaterialCfg(prim_path=paint, spawn=None, channels=("color",))
    config = InteractiveSceneCfg(num_envs=1, env_spacing=0.0)
    for name, part in parts.items():
        setattr(config, name, part)
    return config, columns


def filter_contacts(stage: Any, root: str, scene: Scene, setup: EngineSetup) -> None:
    """`root` is what ROOT has become."""
    paths = {name: f"{root}/Robot/{it}" for name, it in link_paths(robot_usd(setup.robot)).items()}
    del paths["pelvis"]  # it has no collider, and a filter on it would hold for the whole robot
    for name, path in paths.items():
        passed = [other for other in paths if other != name and not may_touch(name, other)]
        keep_apart(stage, path, [paths[other] for other in passed])
    # What is on a joint meets only the robot and loose things.
    wholes = [f"{root}/Room/{name}" for name in list_wholes(scene)]
    links = [_link_path(root, each) for each in scene.jointed]
    for index, link in enumerate(links):
        keep_apart(stage, link, [*wholes, *links[:index]])


def list_wholes(scene: Scene) -> list[str]:
    """The contact names of what is fixed and solid."""
    return list(dict.fromkeys(each.contact_name for each in _list_fixed(scene) if each.solid))


def _list_fixed(scene: Scene) -> list[Entity]:
    return [each for each in scene.entities if not is_movable(each) and not each.joint]


def _link_path(root: str, entity: Entity) -> str:
    return f"{root}/{key_of(entity.name)}/{JOINTED_LINK}"


def _jointed(entity: Entity) -> ArticulationCfg:
    joint = entity.joint
    assert joint
    return ArticulationCfg(
        prim_path=f"{ROOT}/{key_of(entity.name)}",
        spawn=spawn.UsdFileCfg(
            usd_path=str(jointed_usd(entity)),
            activate_contact_sensors=True,
            rigid_props=PhysxRigidBodyCfg(linear_damping=0.0, angular_damping=0.0),
            articulation_props=PhysxArticulationCfg(sleep_threshold=0.0),
        ),
        init_state=ArticulationCfg.InitialStateCfg(joint_pos={".*": float(joint.start)}),
        actuators={
            "joint": ImplicitActuatorCfg(
                joint_names_expr=[".*"],
                stiffness=float(joint.stiffness),
                damping=float(joint.damping),
                friction=float(joint.friction),
                dynamic_friction=float(joint.friction),
                joint_effort_limit=_STRONGEST_SPRING,
            )
        },
    )


def _robot(setup: EngineSetup, usd: str) -> ArticulationCfg:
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
                enabled_self_collisions=True,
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
                armature=by_joint(setup.armature),
                joint_effort_limit=by_joint(setup.effort),
            )
        },
    )


def _body(entity: Entity, usual_friction: float) -> RigidObjectCfg:
    friction = entity.friction.sliding
    shape = spawn.UsdFileCfg(usd_path=str(loose_usd(entity))) if entity.parts else _plain(entity)
    shape.activate_contact_sensors = entity.is_free
    shape.rigid_props = PhysxRigidBodyCfg(
        linear_damping=0.0,
        angular_damping=0.0,
        max_depenetration_velocity=1.0,
        sleep_threshold=0.0,  # a sleeping body reports no contacts
        disable_gravity=not entity.is_free,  # paint touches nothing, so it stays where it is put
    )
    if friction != 1:
        own_wins = "min" if friction < usual_friction else "max"
        shape.physics_material = PhysxRigidBodyMaterialCfg(
            static_friction=friction, dynamic_friction=friction, friction_combine_mode=own_wins
        )
    start = RigidObjectCfg.InitialStateCfg(pos=entity.position)
    return RigidObjectCfg(prim_path=f"{ROOT}/{key_of(entity.name)}", spawn=shape, init_state=start)


def _plain(entity: Entity) -> Any:
    radius = entity.size[0] / 2
    if entity.shape == "box":
        shape = spawn.CuboidCfg(size=entity.size)
    elif entity.shape == "sphere":
        shape = spawn.SphereCfg(radius=radius)
    else:
        shape = spawn.CylinderCfg(radius=radius, height=entity.size[2])
    shape.visual_material = spawn.PreviewSurfaceCfg(roughness=0.8)
    shape.mass_props = schemas.MassCfg(mass=entity.mass or 1.0)
    shape.collision_props = schemas.UsdPhysicsCollisionCfg(collision_enabled=entity.solid)
    return shape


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
        data_types=["rgb", "distance_to_image_plane"] if camera.has_depth else ["rgb"],
        update_latest_camera_pose=True,
        renderer_cfg=renderer,
    )
