"""Draws any state of the scene with MuJoCo's OpenGL renderer, whichever engine simulated it."""

import math
from dataclasses import dataclass

import cv2
import mujoco
import numpy as np

from t09_sim.backends.mujoco.gl import Canvas
from t09_sim.common.geometry import Array, Pixels, Pose, vector
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.task.config import TaskConfig
from t09_sim.task.room import Box, goal_box, room_boxes
from t09_sim.task.textures import TEXTURES
from t09_sim.task.truth import Scene

_NEAR, _FAR = 0.01, 15.0
# direction, diffuse, ambient
_LIGHTS = (((0.6, 0.3, -1), 0.42, 0.62), ((-0.5, -0.7, 0.25), 0.25, 0.0))
_OPTICAL_TO_OPENGL = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Snapshot:
    pelvis: Pose
    joint_positions: Array
    ball: Pose


def build_visual_model(task: TaskConfig, robot: RobotDescription) -> mujoco.MjModel:
    spec = robot.mujoco_spec("visual")
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar = _NEAR, _FAR
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = 0
    spec.visual.quality.numquads = 1
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 32, 20
    spec.visual.headlight.active = 0
    for direction, diffuse, ambient in _LIGHTS:
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=direction,
            diffuse=[diffuse] * 3,
            ambient=[ambient] * 3,
            specular=[0, 0, 0],
            castshadow=False,
        )
    for box in room_boxes(task):
        _add_box(spec, task, box)
    spec.worldbody.add_camera(name="view")
    for name, shape in (
        ("goal", mujoco.mjtGeom.mjGEOM_BOX),
        ("ball", mujoco.mjtGeom.mjGEOM_SPHERE),
    ):
        body = spec.worldbody.add_body(name=name, mocap=True)
        body.add_geom(name=name, type=shape, size=[task.ball.radius] * 3)
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = 0
    return spec.compile()


def _add_box(spec: mujoco.MjSpec, task: TaskConfig, box: Box) -> None:
    center, half = vector(box.center), vector(box.size) / 2
    if box.texture:
        pixels = TEXTURES[box.texture](task)
        height, width, _ = pixels.shape
        texture = spec.add_texture(name=box.name, type=mujoco.mjtTexture.mjTEXTURE_2D)
        texture.width, texture.height, texture.nchannel = width, height, 3
        texture.data = pixels.tobytes()
        material = spec.add_material(name=box.name, texrepeat=(1, 1))
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = box.name
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            pos=center + np.array([0, 0, half[2]]),
            size=(half[0], half[1], max(half)),
            material=box.name,
        )
        if box.surface == "floor":  # its sides are never seen
            return
        center[2] -= 0.001  # keep the plain box's top face behind the texture
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX, pos=center, size=half, rgba=(*box.color, 1)
    )


class SceneRenderer:
    """Use it from the thread that made it: its OpenGL context belongs to that thread."""

    def __init__(
        self,
        task: TaskConfig,
        robot: RobotDescription,
        cameras: list[Camera],
        size: tuple[int, int] = (640, 480),
    ) -> None:
        self._task, self._cameras = task, cameras
        self._model = model = build_visual_model(task, robot)
        model.vis.global_.offwidth = max(size[0], *(camera.width for camera in cameras))
        model.vis.global_.offheight = max(size[1], *(camera.height for camera in cameras))
        self._data = mujoco.MjData(model)
        self._joints = [model.joint(name).qposadr[0] for name in JOINT_NAMES]
        self._canvas = Canvas(model)
        self._drawn = mujoco.MjvScene(model, maxgeom=model.ngeom + 1)
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._drawn.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = 0
        self._option = mujoco.MjvOption()
        self._view = mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0

    def show(self, scene: Scene, snapshot: Snapshot) -> None:
        """Set the state that later calls draw."""
        model, data = self._model, self._data
        goal = goal_box(self._task, scene)
        model.geom("goal").size = vector(goal.size) / 2
        model.geom("goal").rbound = scene.goal_edge
        model.geom("goal").rgba = (*goal.color, 1)
        model.geom("ball").rgba = (*self._task.colors[scene.ball_color], 1)
        data.mocap_pos[:] = goal.center, snapshot.ball.position
        data.qpos[:7] = snapshot.pelvis.to_list()
        data.qpos[self._joints] = snapshot.joint_positions
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)

    def render_cameras(self) -> dict[str, Pixels]:
        return {camera.name: self.render_camera(camera) for camera in self._cameras}

    def render_camera(self, camera: Camera) -> Pixels:
        link = self._data.body(camera.link)
        pose = camera.pose_on(Pose(link.xpos, link.xquat))
        return self.render_view(pose, camera.fovy, camera.width, camera.height)

    def render_view(self, optical: Pose, fovy: float, width: int, height: int) -> Pixels:
        model, data = self._model, self._data
        data.cam_xpos[0] = optical.position
        data.cam_xmat[0] = (optical.rotation @ _OPTICAL_TO_OPENGL).ravel()
        model.cam_fovy[0] = math.degrees(fovy)
        # MuJoCo draws all that it is given, so hide what is out of view in a group that is off.
        model.geom_group[:] = np.where(self._in_view(optical, fovy, width / height), 0, 5)
        category = mujoco.mjtCatBit.mjCAT_STATIC.value | mujoco.mjtCatBit.mjCAT_DYNAMIC.value
        mujoco.mjv_updateScene(model, data, self._option, None, self._view, category, self._drawn)
        return np.asarray(cv2.flip(self._canvas.draw(self._drawn, width, height), 0), np.uint8)

    def _in_view(self, optical: Pose, fovy: float, aspect: float) -> Array:
        """Whether each geom's bounding sphere reaches into the view's pyramid."""
        centers = (self._data.geom_xpos - optical.position) @ optical.rotation
        slopes = math.tan(fovy / 2) * vector([aspect, 1])
        outside = (np.abs(centers[:, :2]) - centers[:, 2:] * slopes) / np.hypot(1, slopes)
        radii = self._model.geom_rbound
        return np.asarray((outside.max(axis=1) <= radii) | (radii == 0))  # planes have no radius

    def close(self) -> None:
        self._canvas.close()
