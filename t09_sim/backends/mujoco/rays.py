"""Casts rays at any state of a scene, whichever engine simulated it."""

from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from t09_sim.backends.mujoco.shapes import add_visible_part
from t09_sim.common.geometry import Array, Pose
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.signals import BodyState
from t09_sim.scene.scene import Scene

_AROUND_THE_SENSOR = ("head_link", "torso_link", "logo_link")
_ROBOT_BRIGHTNESS = 0.5


@dataclass(frozen=True, eq=False)
class Hits:
    """For each ray."""

    ranges: Array  # negative if it meets nothing
    brightness: Array  # of what it meets, from 0 to 1
    is_on_robot: NDArray[np.bool_]


class RayCaster:
    """For one scene. Rays meet what can be seen, but for the robot's head and torso.

    The robot is a model of its own, since each ray costs time for every body, and few come near it.
    """

    def __init__(self, robot: RobotDescription, scene: Scene) -> None:
        self._robot, self._things = mujoco.MjData(_limbs(robot)), mujoco.MjData(_things(scene))
        self._joints = np.array([self._robot.model.joint(it).qposadr[0] for it in JOINT_NAMES])
        self._moving = {
            entity.name: self._things.model.body(str(index)).mocapid[0]
            for index, entity in enumerate(scene.entities)
            if entity.is_moving
        }
        self._brightness = self._things.model.geom_rgba[:, :3].mean(axis=1)

    def place_things(self, poses: Mapping[str, Pose]) -> None:
        things = self._things
        for name, body in self._moving.items():
            things.mocap_pos[body], things.mocap_quat[body] = poses[name].position, poses[name].quat
        mujoco.mj_kinematics(things.model, things)

    def place_robot(self, body: BodyState) -> None:
        qpos = self._robot.qpos
        qpos[:7], qpos[self._joints] = body.pelvis.to_list(), body.joint_positions
        mujoco.mj_kinematics(self._robot.model, self._robot)

    def link_pose(self, link: str) -> Pose:
        body = self._robot.body(link)
        return Pose(body.xpos.copy(), body.xquat.copy())

    def cast(self, origin: Array, directions: Array, farthest: float) -> Hits:
        """`directions` are rows of length 1, along the world's axes."""
        ranges, geoms = _cast(self._things, origin, directions, farthest)
        near = self._find_near_robot(origin, directions)
        own, _ = _cast(self._robot, origin, directions[near], farthest)
        is_first = (own >= 0) & ((own < ranges[near]) | (ranges[near] < 0))
        is_on_robot = np.zeros(len(directions), bool)
        is_on_robot[near], ranges[near] = is_first, np.where(is_first, own, ranges[near])
        brightness = np.where(is_on_robot, _ROBOT_BRIGHTNESS, self._brightness[geoms])
        return Hits(ranges, brightness, is_on_robot)

    def _find_near_robot(self, origin: Array, directions: Array) -> NDArray[np.intp]:
        """The rays that meet the sphere around one of its shapes."""
        centers = self._robot.geom_xpos - origin
        squares = np.square(centers).sum(axis=1) - np.square(self._robot.model.geom_rbound)
        tangents = np.where(squares > 0, np.sqrt(np.abs(squares)), -np.inf)
        return np.flatnonzero((centers @ directions.T >= tangents[:, None]).any(axis=0))


def _limbs(robot: RobotDescription) -> mujoco.MjModel:
    spec = robot.mujoco_spec("collision")  # its drawn meshes would take twice as long
    for geom in list(spec.geoms):
        if geom.parent.name in _AROUND_THE_SENSOR:
            spec.delete(geom)
    return spec.compile()


def _things(scene: Scene) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    for index, entity in enumerate(scene.entities):
        pose = entity.start_pose
        body = spec.worldbody.add_body(
            name=str(index), mocap=entity.is_moving, pos=pose.position, quat=pose.quat
        )
        for part in entity.all_parts:
            if part.visible:
                add_visible_part(spec, body, part, entity)
    return spec.compile()


def _cast(
    data: mujoco.MjData, origin: Array, directions: Array, farthest: float
) -> tuple[Array, NDArray[np.int32]]:
    """Each ray's range, and the geom that it meets."""
    count = len(directions)
    geoms, ranges = np.empty(count, np.int32), np.empty(count)
    mujoco.mj_multiRay(
        *(data.model, data, origin, directions.ravel()),
        geomgroup=None,
        flg_static=True,
        bodyexclude=-1,
        geomid=geoms,
        dist=ranges,
        normal=None,
        nray=count,
        cutoff=farthest,
    )
    return ranges, geoms
