"""The Backend protocol on MuJoCo."""

import math
from collections.abc import Iterator
from functools import cached_property

import mujoco
import numpy as np

from t09_sim.backends.mujoco.model import PREFIX, build_model, name_geoms
from t09_sim.backends.protocol import EngineSetup, SceneReading, list_contacts
from t09_sim.common.geometry import Array, Images, Pose
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.robot.cameras import Camera
from t09_sim.robot.joints import FORCE_GROUPS, JOINT_NAMES, TORSO_LINK, force_group
from t09_sim.robot.signals import BodyState, Gains, JointCommand
from t09_sim.scene.entities import Entity
from t09_sim.scene.joints import speed_on_joint, state_on_joint
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, JointState, ObjectState


class MujocoBackend:
    """The embedded engine. It compiles a new model only when the solid shapes change."""

    name, device = "mujoco", "cpu"

    def __init__(self, setup: EngineSetup) -> None:
        self._setup = setup
        self._built: list[Entity] | None = None
        # MuJoCo would otherwise write a log file into the working folder; read_scene reports it.
        mujoco.set_mju_user_warning(lambda _message: None)

    def _build(self, entities: list[Entity]) -> None:
        self.model = model = build_model(self._setup, entities)
        self.data, self._built = mujoco.MjData(model), entities
        self._positions = np.array([model.joint(name).qposadr[0] for name in JOINT_NAMES])
        self._velocities, data = self._positions - 1, self.data
        # MuJoCo's bindings make a new view at each use of such a name.
        self._qpos, self._qvel, self._warnings = data.qpos, data.qvel, data.warning.number
        self._steady_torques = model.actuator_biasprm[:, 0]
        self._gains: Gains | None = None
        self._link_forces = data.cfrc_ext[:, 3:]
        self._geom_names = name_geoms(model, entities)
        self._moving = {
            each.name: (each, data.joint(PREFIX + each.name)) for each in entities if each.is_moving
        }
        self._asleep = data.tree_asleep
        self._trees = {it: model.body_treeid[model.body(PREFIX + it).id] for it in self._moving}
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
        self._touching = {name: set[str]() for name in self._moving}
        self.data.qpos[:7] = pelvis.to_list()
        self.data.qpos[self._positions] = self.data.ctrl[:] = joint_positions
        for entity in scene.free:
            self._moving[entity.name][1].qpos = entity.pose.to_list()
        for entity, joint in self._moving.values():
            if entity.joint:
                joint.qpos = entity.joint.start

    def set_motion(self, name: str, velocity: Array, spin: Array) -> None:
        entity, joint = self._moving[name]
        if entity.joint:
            joint.qvel = speed_on_joint(entity, velocity, spin)
        else:
            joint.qvel = *velocity, *(spin @ Pose.from_list(joint.qpos).rotation)

    def pull_torso(self, force: Array, torque: Array) -> None:
        self.data.body(TORSO_LINK).xfrc_applied = *force, *torque

    def step(self, command: JointCommand, physics_steps: int) -> None:
        model, gains = self.model, command.gains
        if gains is not self._gains:
            self._gains = gains
            model.actuator_gainprm[:, 0] = gains.stiffness
            model.actuator_biasprm[:, 1] = -gains.stiffness
            model.actuator_biasprm[:, 2] = -gains.damping
        self._steady_torques[:] = command.steady_torques
        self.data.ctrl[:] = command.positions
        mujoco.mj_step(model, self.data, physics_steps)

    def read_body(self) -> BodyState:
        qpos, qvel = self._qpos.copy(), self._qvel.copy()
        pelvis = Pose(qpos[:3], qpos[3:7])
        return BodyState(pelvis, qvel[:3], qvel[3:6], qpos[self._positions], qvel[self._velocities])

    def read_scene(self) -> SceneReading:
        mujoco.mj_rnePostConstraint(self.model, self.data)
        pairs = self.data.contact.geom.tolist()
        self._note_contacts(pairs)
        return SceneReading(
            objects=self._read_objects(),
            robot_contacts=list_contacts(self._find_robot_contacts(pairs)),
            contact_forces=self._force_sums @ self._link_forces,
            physics_ok=math.isfinite(sum(self._qpos.tolist())) and not any(self._warnings.tolist()),
        )

    def _note_contacts(self, pairs: list[list[int]]) -> None:
        touching = {name: set[str]() for name in self._moving}
        for geoms in pairs:
            one, other = self._geom_names[geoms[0]][0], self._geom_names[geoms[1]][0]
            if one in touching:
                touching[one].add(other)
            if other in touching:
                touching[other].add(one)
        for name, tree in self._trees.items():
            if self._asleep[tree] < 0:  # a thing that sleeps has no contacts, but rests as before
                self._touching[name] = touching[name]

    def _read_objects(self) -> dict[str, ObjectState]:
        objects = {}
        for name, (entity, joint) in self._moving.items():
            contacts = tuple(sorted(self._touching[name]))
            if entity.joint:
                own = JointState(float(joint.qpos[0]), float(joint.qvel[0]))
                objects[name] = state_on_joint(entity, own, contacts)
            else:
                pose, motion = Pose.from_list(joint.qpos), joint.qvel.copy()
                objects[name] = ObjectState(pose, motion[:3], pose.rotation @ motion[3:], contacts)
        return objects

    def _find_robot_contacts(self, pairs: list[list[int]]) -> Iterator[Contact]:
        for first, second in pairs:
            (one, its_part), (other, other_part) = self._geom_names[first], self._geom_names[second]
            if its_part and not other_part:
                yield Contact(other, one, its_part)
            elif other_part and not its_part:
                yield Contact(one, other, other_part)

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
        poses = {name: each.pose for name, each in self._read_objects().items()}
        self.renderer.place(self._scene, body.pelvis, body.joint_positions, poses)
        return self.renderer.render_cameras(self._cameras)

    def refresh_window(self) -> None:
        """It has none."""

    def close(self) -> None:
        if renderer := self.__dict__.pop("renderer", None):
            renderer.close()
