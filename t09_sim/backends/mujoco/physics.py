"""The Backend protocol on MuJoCo."""

import math
from functools import cached_property

import mujoco
import numpy as np

from t09_sim.backends.mujoco.renderer import SceneRenderer
from t09_sim.backends.mujoco.shapes import add_geom
from t09_sim.backends.protocol import EngineSetup, SceneReading
from t09_sim.common.geometry import Array, Images, Pose
from t09_sim.robot.cameras import Camera
from t09_sim.robot.joints import FORCE_GROUPS, JOINT_NAMES, force_group
from t09_sim.robot.signals import BodyState, Gains
from t09_sim.scene.entities import FLOOR, Entity, Scene
from t09_sim.scene.state import ObjectState

_ROBOT, _FIXED = 1, 2  # collision bits: the robot does not collide with itself
_STIFF_CONTACT = (0.01, 1.0)  # solref: the stiffest that a 5 ms step allows
# What stands on the floor goes on below it. A toe that is kicked into a wall would otherwise be
# nearest to the wall's underside, and be held there.
_FOUNDATION = 0.25
_PREFIX = "entity/"  # keeps their names apart from the robot's


def _build_model(setup: EngineSetup, entities: list[Entity]) -> mujoco.MjModel:
    spec = setup.robot.mujoco_spec("collision")
    spec.option.timestep = 1 / setup.physics_rate
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    # A state that has blown up must reach the judge, not be reset in silence.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _ROBOT, _FIXED
    for name, armature, effort in zip(JOINT_NAMES, setup.armature, setup.effort, strict=True):
        joint = spec.joint(name)
        joint.armature = armature
        joint.solref_limit = _STIFF_CONTACT
        joint.solimp_limit[:2] = 0.99, 0.999
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.biastype = mujoco.mjtBias.mjBIAS_AFFINE
        actuator.forcerange = (-effort, effort)
    for entity in entities:
        (_add_free if entity.is_free else _add_fixed)(spec, entity)
    return spec.compile()


def _add_fixed(spec: mujoco.MjSpec, entity: Entity) -> None:
    name = _PREFIX + entity.name
    geom = add_geom(spec.worldbody, entity, name=name, contype=_FIXED, conaffinity=_ROBOT)
    if entity.name == FLOOR:  # a plane is the cheapest shape to stand on
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_PLANE, (0, 0, 1)
        return
    geom.pos, geom.quat = entity.position, entity.pose.quat
    if entity.shape == "box" and entity.position[2] <= entity.size[2] / 2:
        geom.pos[2] -= _FOUNDATION
        geom.size[2] += _FOUNDATION


def _add_free(spec: mujoco.MjSpec, entity: Entity) -> None:
    body, friction = spec.worldbody.add_body(), entity.friction
    body.add_freejoint(name=_PREFIX + entity.name)
    add_geom(
        body,
        entity,
        name=_PREFIX + entity.name,
        mass=entity.mass,
        condim=6,
        friction=(friction.sliding, friction.spinning, friction.rolling),
        priority=1,
        solref=_STIFF_CONTACT,
        solimp=(0.98, 0.999, 0.001, 0.5, 2),
        contype=_ROBOT | _FIXED,
        conaffinity=_ROBOT | _FIXED,
    )


class MujocoBackend:
    """The embedded engine. It compiles a new model only when the solid shapes change."""

    name, device = "mujoco", "cpu"

    def __init__(self, setup: EngineSetup) -> None:
        self._setup, self._substeps = setup, setup.physics_rate // setup.control_rate
        self._built: list[Entity] | None = None
        # MuJoCo would otherwise write a log file into the working folder; read_scene reports it.
        mujoco.set_mju_user_warning(lambda _message: None)

    def _build(self, entities: list[Entity]) -> None:
        self.model = model = _build_model(self._setup, entities)
        self.data, self._built = mujoco.MjData(model), entities
        self._positions = np.array([model.joint(name).qposadr[0] for name in JOINT_NAMES])
        self._velocities, data = self._positions - 1, self.data
        # MuJoCo's bindings make a new view at each use of such a name.
        self._qpos, self._qvel, self._warnings = data.qpos, data.qvel, data.warning.number
        self._link_forces = data.cfrc_ext[:, 3:]
        names = {_PREFIX + entity.name: entity.contact_name for entity in entities}
        self._contact_names = [
            names.get(model.geom(geom).name) or model.body(body).name
            for geom, body in enumerate(model.geom_bodyid)
        ]
        self._free = {
            each.name: (self.data.joint(name := _PREFIX + each.name), model.geom(name).id)
            for each in entities
            if each.is_free
        }
        self._force_sums = np.zeros((len(FORCE_GROUPS), model.nbody))
        for link in self._setup.robot.links:
            self._force_sums[force_group(link), model.body(link).id] = 1

    def reset(
        self, scene: Scene, cameras: list[Camera], pelvis: Pose, joint_positions: Array
    ) -> None:
        solids = [it.unplaced() if it.is_free else it for it in scene.entities if it.solid]
        if solids != self._built:
            self._build(solids)
        self._scene, self._cameras = scene, cameras
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:7] = pelvis.to_list()
        self.data.qpos[self._positions] = self.data.ctrl[:] = joint_positions
        for entity in scene.free:
            self._free[entity.name][0].qpos = entity.pose.to_list()

    def set_motion(self, name: str, velocity: Array, spin: Array) -> None:
        joint, _ = self._free[name]
        joint.qvel = *velocity, *(spin @ Pose.from_list(joint.qpos).rotation)

    def set_gains(self, gains: Gains) -> None:
        self.model.actuator_gainprm[:, 0] = gains.stiffness
        self.model.actuator_biasprm[:, 1] = -gains.stiffness
        self.model.actuator_biasprm[:, 2] = -gains.damping

    def step(self, joint_targets: Array) -> None:
        self.data.ctrl[:] = joint_targets
        mujoco.mj_step(self.model, self.data, self._substeps)

    def read_body(self) -> BodyState:
        qpos, qvel = self._qpos.copy(), self._qvel.copy()
        pelvis = Pose(qpos[:3], qpos[3:7])
        return BodyState(pelvis, qvel[:3], qvel[3:6], qpos[self._positions], qvel[self._velocities])

    def read_scene(self) -> SceneReading:
        data, objects = self.data, {}
        mujoco.mj_rnePostConstraint(self.model, data)
        pairs = data.contact.geom.tolist()
        for name, (joint, geom) in self._free.items():
            pose, motion = Pose.from_list(joint.qpos), joint.qvel.copy()
            others = [one + other - geom for one, other in pairs if geom in (one, other)]
            touching = tuple(sorted({self._contact_names[other] for other in others}))
            objects[name] = ObjectState(pose, motion[:3], pose.rotation @ motion[3:], touching)
        return SceneReading(
            objects=objects,
            contact_forces=self._force_sums @ self._link_forces,
            physics_ok=math.isfinite(sum(self._qpos.tolist())) and not any(self._warnings.tolist()),
        )

    def link_pose(self, link: str) -> Pose:
        data = mujoco.MjData(self.model)  # our own data's link poses are one physics step old
        data.qpos[:] = self.data.qpos
        mujoco.mj_kinematics(self.model, data)
        return Pose(data.body(link).xpos.copy(), data.body(link).xquat.copy())

    @cached_property
    def renderer(self) -> SceneRenderer:
        return SceneRenderer(self._setup.robot)

    def render(self) -> Images:
        body = self.read_body()
        poses = {name: Pose.from_list(joint.qpos) for name, (joint, _) in self._free.items()}
        self.renderer.place(self._scene, body.pelvis, body.joint_positions, poses)
        return self.renderer.render_cameras(self._cameras)

    def refresh_window(self) -> None:
        """It has none."""

    def close(self) -> None:
        if renderer := self.__dict__.pop("renderer", None):
            renderer.close()
