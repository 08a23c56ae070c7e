"""MuJoCo's own renderer on the robot's full model, as a yardstick for ours."""

import math
from collections.abc import Mapping, Sequence

import mujoco

from t09_sim.backends.mujoco.shapes import add_geom
from t09_sim.common.geometry import Pose
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.signals import BodyState
from t09_sim.scene.scene import Scene

_SAMPLES, _SHADOW_PIXELS = 4, 1024


class StockRenderer:
    """With its shadows and anti-aliasing. The scene is its entities' plain shapes, at rest."""

    def __init__(self, scene: Scene, robot: RobotDescription, cameras: Sequence[Camera]) -> None:
        spec, self._cameras = robot.mujoco_spec("visual"), cameras
        spec.stat.extent = 1.0
        spec.visual.quality.offsamples, spec.visual.quality.shadowsize = _SAMPLES, _SHADOW_PIXELS
        kind = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
        spec.worldbody.add_light(type=kind, dir=scene.light.direction)
        spec.worldbody.add_camera()
        for entity in scene.entities:
            place = {"pos": entity.position, "quat": entity.pose.quat}
            add_geom(spec.worldbody, entity, rgba=(*entity.color, 1), **place)
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self._joints = [model.joint(name).qposadr[0] for name in JOINT_NAMES]
        self._renderer = mujoco.Renderer(model, cameras[0].height, cameras[0].width)

    def render(self, body: BodyState, poses: Mapping[str, Pose]) -> None:
        """`poses` are the cameras'."""
        model, data = self._model, self._data
        data.qpos[:7], data.qpos[self._joints] = body.pelvis.to_list(), body.joint_positions
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        for camera in self._cameras:
            data.cam_xpos[0] = poses[camera.name].position
            data.cam_xmat[0] = (poses[camera.name].rotation * [1, -1, -1]).ravel()
            model.cam_fovy[0] = math.degrees(camera.fovy)
            self._renderer.update_scene(data, camera=0)
            self._renderer.render()

    def close(self) -> None:
        self._renderer.close()
