"""The controller's own model of the robot. It uses MuJoCo's kinematics with every engine."""

from functools import cache
from typing import Any

import mujoco
import numpy as np

from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import BODY, FOOT_LINK, JOINT_NAMES, PALM_LINK, SIDES
from t09_sim.robot.setpoints import footprint_of, seen_from

ANKLE_HEIGHT = 0.035  # of a flat foot's link, above the floor
SOLE_CENTER = vector([0.035, 0, -ANKLE_HEIGHT])  # in the foot's link

_WAIST_LOAD = 0.8  # the share of its torque limit that a still posture may take
_SENSING_DISTANCE = 0.06
_TRUNK, _LEFT_ARM, _RIGHT_ARM = 1, 2, 4
# Capsules that enclose the links: link, one end, the other end, radius. "*" is either side.
_TRUNK_CAPSULES = (
    ("torso_link", (0.01, 0.04, 0.05), (0.01, 0.04, 0.265), 0.074),
    ("torso_link", (0.01, -0.04, 0.05), (0.01, -0.04, 0.265), 0.074),
    ("head_link", (0, 0, 0.38), (0, 0, 0.46), 0.08),
    ("pelvis", (0, -0.1, -0.095), (0, 0.1, -0.095), 0.07),
    ("pelvis", (0, 0, -0.06), (0, 0, 0.03), 0.07),
    ("*_hip_roll_link", (0.025, 0, 0), (0.025, 0, -0.12), 0.06),
    ("*_hip_yaw_link", (0, 0, -0.02), (-0.078, 0, -0.177), 0.058),
    ("*_knee_link", (0.015, 0, -0.02), (0, 0, -0.29), 0.05),
    ("*_ankle_roll_link", (-0.04, 0, -0.01), (0.11, 0, -0.01), 0.04),
)
_ARM_CAPSULES = (
    ("*_shoulder_yaw_link", (0, 0, -0.005), (0.016, 0, -0.08), 0.038),
    ("*_elbow_link", (0, 0, -0.008), (0.13, 0, -0.01), 0.035),
    ("*_wrist_pitch_link", (0, 0, 0), (0.07, 0, 0), 0.034),
    ("*_hand_palm_link", (0.01, 0, 0.023), (0.075, 0, 0.023), 0.026),
    ("*_hand_palm_link", (0.01, 0, -0.023), (0.075, 0, -0.023), 0.026),
    ("*_hand_palm_link", (0.07, 0.05, 0.001), (0.07, 0.05, -0.001), 0.04),  # room for what it holds
    ("*_hand_index_0_link", (0, 0, 0), (0.045, 0, 0), 0.016),
    ("*_hand_index_1_link", (0, 0, 0), (0.045, 0, 0), 0.014),
    ("*_hand_middle_0_link", (0, 0, 0), (0.045, 0, 0), 0.016),
    ("*_hand_middle_1_link", (0, 0, 0), (0.045, 0, 0), 0.014),
    ("*_hand_thumb_1_link", (0, 0, 0), (0, 0.045, 0), 0.016),
    ("*_hand_thumb_2_link", (0, 0, 0), (0, 0.045, 0), 0.014),
)


@cache
def _build_model(description: RobotDescription) -> mujoco.MjModel:
    spec = description.mujoco_spec(None)
    for capsule in (*_TRUNK_CAPSULES, *_ARM_CAPSULES):
        link, start, end, radius = capsule
        for side in SIDES if "*" in link else ("right",):
            own = _TRUNK
            if capsule in _ARM_CAPSULES:
                own = _LEFT_ARM if side == "left" else _RIGHT_ARM
            mirror = vector([1, -1 if side == "left" else 1, 1])
            spec.body(link.replace("*", side)).add_geom(
                type=mujoco.mjtGeom.mjGEOM_CAPSULE,
                fromto=[*(mirror * start), *(mirror * end)],
                size=(radius, 0, 0),
                mass=0,
                margin=_SENSING_DISTANCE / 2,
                contype=own,
                conaffinity=(_TRUNK | _LEFT_ARM | _RIGHT_ARM) & ~own,
            )
    return spec.compile()


class Kinematics:
    """One configuration. Jacobians have 35 columns: the pelvis's 6, then the body's 29 joints.

    The pelvis's are its position along the world's axes, then its turn about its own.
    """

    def __init__(self, description: RobotDescription) -> None:
        self._model = model = _build_model(description)
        self._data = data = mujoco.MjData(model)
        # MuJoCo's bindings make a new view at each use of such a name.
        self._qpos, self._positions, self._quats = data.qpos, data.xpos, data.xquat
        self._mass_centers, self._geom_bodies = data.subtree_com, model.geom_bodyid.tolist()
        self._torso = model.body("torso_link").id
        self._torso_axes = data.xmat[self._torso]
        self._joints = np.array([model.joint(name).qposadr[0] for name in JOINT_NAMES])
        self._columns = np.concatenate([np.arange(6), self._joints[BODY] - 1])
        self._bodies = {link: model.body(link).id for link in description.links}
        self._ankles = np.array([self._bodies[link] for link in FOOT_LINK.values()])
        weight = -model.opt.gravity[2] * model.body("torso_link").subtreemass[0]
        effort = description.effort[JOINT_NAMES.index("waist_pitch_joint")]
        self._longest_lever = _WAIST_LOAD * effort / weight
        self._jacobian = np.zeros((6, model.nv))
        self._halves = self._jacobian[:3], self._jacobian[3:]

    def set(self, pelvis: Pose, joint_positions: Array) -> None:
        self.pelvis, self.joint_positions = pelvis, joint_positions
        qpos, self._contacts = self._qpos, None
        self._palms: dict[str, Pose] | None = None
        qpos[:3], qpos[3:7], qpos[self._joints] = pelvis.position, pelvis.quat, joint_positions
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)

    def move(self, change: Array) -> None:
        quat, joints = self.pelvis.quat.copy(), self.joint_positions.copy()
        mujoco.mju_quatIntegrate(quat, change[3:6], 1.0)
        joints[BODY] += change[6:]
        self.set(Pose(self.pelvis.position + change[:3], quat), joints)

    def pose(self, link: str) -> Pose:
        body = self._bodies[link]
        return Pose(self._positions[body].copy(), self._quats[body].copy())

    def link_matrices(self) -> dict[str, Array]:
        """Each link's pose, as `Pose.matrix`."""
        matrices = np.dstack([self._data.xmat.reshape(-1, 3, 3), self._positions])
        return {link: matrices[body] for link, body in self._bodies.items()}

    @property
    def footprint(self) -> Pose:
        return footprint_of(self._positions[self._ankles], self.pelvis)

    def palms_from_footprint(self) -> dict[str, Pose]:
        if self._palms is None:  # a plan often stays as it is for many steps
            footprint = self.footprint
            self._palms = {it: seen_from(footprint, self.pose(PALM_LINK[it])) for it in SIDES}
        return self._palms

    @property
    def center_of_mass(self) -> Array:
        return vector(self._mass_centers[1])

    def jacobian(self, link: str, point: Array) -> Array:
        """Of a world point that is fixed to a link: its motion, then the link's turn (6 rows)."""
        mujoco.mj_jac(self._model, self._data, *self._halves, point, self._bodies[link])
        return self._jacobian[:, self._columns]

    def center_of_mass_jacobian(self) -> Array:
        mujoco.mj_jacSubtreeCom(self._model, self._data, self._halves[0], 1)
        return self._jacobian[:3, self._columns]

    def gravity_load(self) -> Array:
        """What it takes to hold still, for each of the 35 columns."""
        load = np.empty(self._model.nv)
        mujoco.mj_rne(self._model, self._data, 0, load)
        return load[self._columns]

    def counterbalance(self) -> Array:
        """The roll and pitch of the waist that would put the upper body's weight right above it."""
        offset = self._mass_centers[self._torso] - self._positions[self._torso]
        x, y, z = offset @ self._torso_axes.reshape(3, 3)
        return np.arctan2([y, -x], z)

    def waist_reserve(self) -> tuple[float, Array]:
        """How much further forwards, m, the waist could carry the upper body, and its Jacobian."""
        model, data, torso = self._model, self._data, self._torso
        waist, (axis_x, axis_y) = self._positions[torso], self._torso_axes[1:5:3].tolist()
        forwards = vector([axis_y, -axis_x, 0])
        upper, pivot = self._halves
        mujoco.mj_jacSubtreeCom(model, data, upper, torso)
        mujoco.mj_jac(model, data, pivot, None, waist, torso)
        reserve = self._longest_lever - forwards @ (self._mass_centers[torso] - waist)
        return float(reserve), (forwards @ (pivot - upper))[self._columns]

    def has_gap_under(self, within: float) -> bool:
        """Whether an arm is that near to any other part, m."""
        return any(gap < within for gap in self._find_contacts().dist.tolist())

    def clearances(self, within: float) -> tuple[Array, Array]:
        """The gaps under `within` metres between an arm and any other part, and their Jacobian."""
        contacts, (first, second) = self._find_contacts(), self._halves
        gaps = contacts.dist
        near = (gaps < within).nonzero()[0]
        rows = np.empty((len(near), self._jacobian.shape[1]))
        if len(near):
            found = contacts.geom[near].tolist(), contacts.pos[near], contacts.frame[near, :3]
            for row, (one, other), point, normal in zip(rows, *found, strict=True):
                mujoco.mj_jac(self._model, self._data, first, None, point, self._geom_bodies[one])
                mujoco.mj_jac(
                    self._model, self._data, second, None, point, self._geom_bodies[other]
                )
                np.matmul(normal, second - first, out=row)
        return gaps[near], rows.take(self._columns, axis=1)

    def _find_contacts(self) -> Any:
        if self._contacts is None:
            mujoco.mj_collision(self._model, self._data)
            self._contacts = self._data.contact
        return self._contacts


def pose_error(goal: Pose, actual: Pose) -> Array:
    """From actual to goal, along the world's axes: the shift, then the rotation vector."""
    error, local = np.empty(6), np.empty(3)
    error[:3] = goal.position - actual.position
    mujoco.mju_subQuat(local, goal.quat, actual.quat)
    mujoco.mju_rotVecQuat(error[3:], local, actual.quat)
    return error


def moved_pose(pose: Pose, change: Array) -> Pose:
    """The inverse of `pose_error`."""
    turn, quat = np.empty(4), np.empty(4)
    turn[:] = 1, 0, 0, 0
    mujoco.mju_quatIntegrate(turn, change[3:], 1.0)
    mujoco.mju_mulQuat(quat, turn, pose.quat)
    mujoco.mju_normalize4(quat)
    return Pose(pose.position + change[:3], quat)


def blend_poses(start: Pose, end: Pose, fraction: float) -> Pose:
    quat, turn = start.quat.copy(), np.empty(3)
    mujoco.mju_subQuat(turn, end.quat, start.quat)
    mujoco.mju_quatIntegrate(quat, turn, fraction)
    return Pose(start.position + fraction * (end.position - start.position), quat)
