"""The Backend protocol on MuJoCo."""

from functools import cached_property

import mujoco
import numpy as np

from t09_sim.backends.mujoco.renderer import SceneRenderer, Snapshot
from t09_sim.backends.protocol import SceneReading, World
from t09_sim.common.geometry import Array, Pixels, Pose, vector
from t09_sim.robot.joints import FORCE_GROUPS, JOINT_NAMES, force_group
from t09_sim.robot.signals import BodyState, Gains
from t09_sim.task.room import room_boxes
from t09_sim.task.truth import Scene

_ROBOT, _ROOM = 1, 2  # collision bits: the robot does not collide with itself
_STIFF_CONTACT = (0.01, 1.0)  # solref: the stiffest that a 5 ms step allows
# What stands on the floor goes on below it. A toe that is kicked into a wall would otherwise be
# nearest to the wall's underside, and be held there.
_FOUNDATION = 0.25


def _build_model(world: World) -> mujoco.MjModel:
    spec = world.robot.mujoco_spec("collision")
    spec.option.timestep = 1 / world.task.timing.physics_rate
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    # A state that has blown up must reach the judge, not be reset in silence.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _ROBOT, _ROOM
    for name, armature, effort in zip(JOINT_NAMES, world.armature, world.effort, strict=True):
        joint = spec.joint(name)
        joint.armature = armature
        joint.solref_limit = _STIFF_CONTACT
        joint.solimp_limit[:2] = 0.99, 0.999
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.biastype = mujoco.mjtBias.mjBIAS_AFFINE
        actuator.forcerange = (-effort, effort)
    for box in room_boxes(world.task):
        if box.surface:
            geom = spec.worldbody.add_geom(name=box.name, contype=_ROOM, conaffinity=_ROBOT)
            if box.surface == "floor":  # a plane is the cheapest shape to stand on
                geom.type, geom.size = mujoco.mjtGeom.mjGEOM_PLANE, (0, 0, 1)
            else:
                geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, vector(box.size) / 2
                geom.pos = box.center
                if box.center[2] <= box.size[2] / 2:
                    geom.pos[2] -= _FOUNDATION
                    geom.size[2] += _FOUNDATION
    ball, body = world.task.ball, spec.worldbody.add_body(name="ball")
    body.add_freejoint(name="ball")
    body.add_geom(
        name="ball",
        size=(ball.radius, 0, 0),
        mass=ball.mass,
        condim=6,
        friction=(ball.friction, ball.spin_friction, ball.rolling_friction),
        priority=1,
        solref=_STIFF_CONTACT,
        solimp=(0.98, 0.999, 0.001, 0.5, 2),
        contype=_ROBOT | _ROOM,
        conaffinity=_ROBOT | _ROOM,
    )
    return spec.compile()


class MujocoBackend:
    name = "mujoco"
    device = "cpu"

    def __init__(self, world: World) -> None:
        self._world = world
        self.model = model = _build_model(world)
        self.data = mujoco.MjData(model)
        self._substeps = world.task.timing.physics_rate // world.task.timing.control_rate
        self._positions = np.array([model.joint(name).qposadr[0] for name in JOINT_NAMES])
        self._velocities = self._positions - 1
        self._ball_geom = model.geom("ball").id
        surfaces = {box.name: box.surface for box in room_boxes(world.task)}
        self._contact_names = [
            surfaces.get(model.geom(geom).name) or model.body(body).name
            for geom, body in enumerate(model.geom_bodyid)
        ]
        self._force_sums = np.zeros((len(FORCE_GROUPS), model.nbody))
        for link in world.robot.links:
            self._force_sums[force_group(link), model.body(link).id] = 1
        # MuJoCo would otherwise write a log file into the working folder; read_scene reports it.
        mujoco.set_mju_user_warning(lambda _message: None)

    def reset(self, scene: Scene, pelvis: Pose, joint_positions: Array) -> None:
        self._scene = scene
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:7] = pelvis.to_list()
        self.data.qpos[self._positions] = joint_positions
        self.data.qpos[-7:-4] = scene.ball_start
        self.data.ctrl[:] = joint_positions

    def set_ball_motion(self, velocity: Array, spin: Array) -> None:
        self.data.qvel[-6:] = *velocity, *(spin @ Pose.from_list(self.data.qpos[-7:]).rotation)

    def set_gains(self, gains: Gains) -> None:
        self.model.actuator_gainprm[:, 0] = gains.stiffness
        self.model.actuator_biasprm[:, 1] = -gains.stiffness
        self.model.actuator_biasprm[:, 2] = -gains.damping

    def step(self, joint_targets: Array) -> None:
        self.data.ctrl[:] = joint_targets
        mujoco.mj_step(self.model, self.data, self._substeps)

    def read_body(self) -> BodyState:
        qpos, qvel = self.data.qpos.copy(), self.data.qvel.copy()
        pelvis = Pose(qpos[:3], qpos[3:7])
        return BodyState(pelvis, qvel[:3], qvel[3:6], qpos[self._positions], qvel[self._velocities])

    def read_scene(self) -> SceneReading:
        data = self.data
        ball = Pose.from_list(data.qpos[-7:])
        mujoco.mj_rnePostConstraint(self.model, data)
        touching = {
            self._contact_names[first if second == self._ball_geom else second]
            for first, second in data.contact.geom.tolist()
            if self._ball_geom in (first, second)
        }
        return SceneReading(
            ball=ball,
            ball_velocity=data.qvel[-6:-3].copy(),
            ball_spin=ball.rotation @ data.qvel[-3:],
            ball_contacts=tuple(sorted(touching)),
            contact_forces=self._force_sums @ data.cfrc_ext[:, 3:],
            physics_ok=bool(np.isfinite(data.qpos).all() and not data.warning.number.any()),
        )

    def link_pose(self, link: str) -> Pose:
        data = mujoco.MjData(self.model)  # our own data's link poses are one physics step old
        data.qpos[:] = self.data.qpos
        mujoco.mj_kinematics(self.model, data)
        return Pose(data.body(link).xpos.copy(), data.body(link).xquat.copy())

    @cached_property
    def renderer(self) -> SceneRenderer:
        return SceneRenderer(self._world.task, self._world.robot, self._world.cameras)

    def render(self) -> dict[str, Pixels]:
        body, ball = self.read_body(), Pose.from_list(self.data.qpos[-7:])
        self.renderer.show(self._scene, Snapshot(body.pelvis, body.joint_positions, ball))
        return self.renderer.render_cameras()

    def refresh_window(self) -> None:
        """It has none."""

    def close(self) -> None:
        if renderer := self.__dict__.pop("renderer", None):
            renderer.close()
