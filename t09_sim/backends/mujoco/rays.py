"""Casts rays at any state of a scene, whichever engine simulated it."""

from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from t09_sim.backends.mujoco.shapes import add_drawn_part
from t09_sim.common.geometry import Array, Pose
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.signals import BodyState
from t09_sim.scene.scene import Scene

_AROUND_THE_SENSOR = ("head_link", "torso_link", "logo_link")
_PELVIS = 1  # the first body after the world


@dataclass(frozen=True, eq=False)
class Hits:
    """For each ray."""

    ranges: Array  # negative if it meets nothing
    brightness: Array  # of what it meets, from 0 to 1
    is_on_robot: NDArray[np.bool_]


class RayCaster:
    """For one scene. Rays meet what can be seen, but for the robot's head and torso."""

    def __init__(self, robot: RobotDescription, scene: Scene) -> None:
        spec = robot.mujoco_spec("collision")  # its drawn meshes would take twice as long
        for geom in list(spec.geoms):
            if geom.parent.name in _AROUND_THE_SENSOR:
                spec.delete(geom)
        spec.add_material(name="matt")
        for index, entity in enumerate(scene.entities):
            pose = entity.start_pose
            body = spec.worldbody.add_body(
                name=str(index), mocap=entity.is_moving, pos=pose.position, quat=pose.quat
            )
            for part in entity.all_parts:
                if part.visible:
                    add_drawn_part(spec, body, part, entity)
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self._joints = np.array([model.joint(name).qposadr[0] for name in JOINT_NAMES])
        self._moving = {
            entity.name: model.body(str(index)).mocapid[0]
            for index, entity in enumerate(scene.entities)
            if entity.is_moving
        }
        self._brightness = model.geom_rgba[:, :3].mean(axis=1)
        self._is_robot = model.body_rootid[model.geom_bodyid] == _PELVIS

    def place_things(self, poses: Mapping[str, Pose]) -> None:
        """It takes effect with the next `place_robot`."""
        for name, body in self._moving.items():
            self._data.mocap_pos[body] = poses[name].position
            self._data.mocap_quat[body] = poses[name].quat

    def place_robot(self, body: BodyState) -> None:
        qpos = self._data.qpos
        qpos[:7], qpos[self._joints] = body.pelvis.to_list(), body.joint_positions
        mujoco.mj_kinematics(self._model, self._data)

    def link_pose(self, link: str) -> Pose:
        body = self._data.body(link)
        return Pose(body.xpos.copy(), body.xquat.copy())

    def cast(self, origin: Array, directions: Array, farthest: float) -> Hits:
        """`directions` are rows of length 1, along the world's axes."""
        count = len(directions)
        geoms, ranges = np.empty(count, np.int32), np.empty(count)
        mujoco.mj_multiRay(
            *(self._model, self._data, origin, directions.ravel()),
            geomgroup=None,
            flg_static=True,
            bodyexclude=-1,
            geomid=geoms,
            dist=ranges,
            normal=None,
            nray=count,
            cutoff=farthest,
        )
        return Hits(ranges, self._brightness[geoms], self._is_robot[geoms])
