"""Draws any state of the scene with MuJoCo's OpenGL renderer, whichever engine simulated it."""

import math
import os
import pickle
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import cv2
import mujoco
import numpy as np

from t09_sim.backends.mujoco.drawing_process import DrawingProcess
from t09_sim.backends.mujoco.gl import Canvas, is_lost_to_a_fork
from t09_sim.backends.mujoco.shadows import ShadowCaster
from t09_sim.backends.mujoco.shapes import add_drawn_part, add_geom, add_material, geom_size
from t09_sim.backends.mujoco.smoothing import smooth_edges
from t09_sim.common.console import reserve_stdout
from t09_sim.common.geometry import Array, Images, Pixels, Pose, vector
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription, load_description
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.reports import DEPTH
from t09_sim.scene.entities import FLOOR, TRIM, Entity
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState
from t09_sim.scene.textures import Texture

_NEAR, _FAR = 0.01, 15.0
_VIEW_SIZE = (640, 480)  # the largest outside view
# direction, diffuse, ambient
_MAIN_LIGHT, _FILL_LIGHT = (0.42, 0.62), ((-0.5, -0.7, 0.25), 0.25, 0.0)
_SHELL, _DARK_SHELL = (0.33, 0.35, 0.39), (0.1, 0.1, 0.11)
_GLOW = 20.0  # so much more than the lights give, that all sides of a thing look the same
_PELVIS = 1  # the first body after the world
_OPTICAL_TO_OPENGL = np.diag([1.0, -1.0, -1.0])


def build_visual_model(scene: Scene, robot: RobotDescription) -> mujoco.MjModel:
    spec = robot.mujoco_spec("visual")
    paint_robot(spec)
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar = _NEAR, _FAR
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = 0
    spec.visual.quality.numquads = 1
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 32, 20
    spec.visual.headlight.active = 0
    tint = vector(scene.light.color)
    for direction, diffuse, ambient in ((scene.light.direction, *_MAIN_LIGHT), _FILL_LIGHT):
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=direction,
            diffuse=diffuse * tint,
            ambient=ambient * tint,
            specular=diffuse * tint,
            castshadow=False,
        )
    spec.add_material(name="matt", specular=0)
    spec.add_material(name="flat", specular=0, emission=_GLOW)
    spec.worldbody.add_camera(name="view")
    for index, entity in enumerate(scene.entities):
        if entity.parts:
            body = spec.worldbody.add_body(name=str(index), mocap=True)
            for part in (each for each in entity.parts if each.visible):
                add_drawn_part(spec, body, part, entity)
            continue
        geom = add_geom(spec.worldbody, entity, name=str(index), rgba=(*entity.color, 1))
        geom.material = "matt"
        if entity.part_of == TRIM:  # a lit ledge that is thinner than a pixel would flicker
            geom.material, geom.rgba[:3] = "flat", 0.8 / _GLOW * tint * entity.color
        geom.pos, geom.quat = entity.position, entity.pose.quat
        if entity.texture:
            outwards = _add_face(spec, entity, entity.texture)
            geom.pos -= 0.001 * outwards  # keep the plain box behind the texture
            if entity.name == FLOOR:  # its sides are never seen
                spec.delete(geom)
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = 0
    return spec.compile()


def paint_robot(spec: mujoco.MjSpec) -> None:
    """In gunmetal, since the URDF's light grey is that of the floor."""
    spec.add_material(name="shell", specular=0.9, shininess=0.25)
    for geom in spec.geoms:
        geom.rgba, geom.material = (*(_SHELL if geom.rgba[0] > 0.5 else _DARK_SHELL), 1), "shell"


def _add_face(spec: mujoco.MjSpec, box: Entity, look: Texture) -> Array:
    """Returns the face's normal."""
    pose, *size = box.face
    half = vector(size) / 2
    add_material(spec, box.name, look.pixels(*size))
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        pos=pose.position,
        quat=pose.quat,
        size=(half[0], half[1], max(half)),
        material=box.name,
    )
    return pose.rotation[:, 2]


def _as_compiled(entity: Entity) -> object:
    """What of an entity cannot be changed in a model that is compiled."""
    if entity.parts:
        return entity.unplaced()
    return entity if entity.part_of or entity.texture else entity.shape


class SceneRenderer:
    """Draws states of scenes. One thread at a time may use it."""

    def __init__(self, robot: RobotDescription) -> None:
        self._robot, self._size = robot, _VIEW_SIZE
        self._canvas: Canvas | None = None
        self._built: list[Any] = []
        self._stand_ins: dict[int, DrawingProcess] = {}  # by the process that has started it
        self.shows_robot = True
        self._option, self._view = mujoco.MjvOption(), mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0

    def _build(self, scene: Scene) -> None:
        self._close_canvas()
        self._model = model = build_visual_model(scene, self._robot)
        self._data, self._caster = mujoco.MjData(model), ShadowCaster(model)
        self._joints = [model.joint(name).qposadr[0] for name in JOINT_NAMES]
        self._drawn = mujoco.MjvScene(model, maxgeom=model.ngeom + 1)
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._drawn.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = 0

    def show(self, scene: Scene, state: SceneState) -> None:
        """Set the state that later calls draw."""
        poses = {name: each.pose for name, each in state.objects.items()}
        self.place(scene, state.pelvis, state.joint_positions, poses)

    def place(self, scene: Scene, pelvis: Pose, joints: Array, poses: Mapping[str, Pose]) -> None:
        """The same from its parts; `poses` are those of the moving entities."""
        self._placed = scene, pelvis, joints, poses
        fixed = [*map(_as_compiled, scene.entities), scene.light]
        if fixed != self._built:
            self._build(scene)
        model, data, self._built = self._model, self._data, fixed
        data.qpos[:7], data.qpos[self._joints] = pelvis.to_list(), joints
        for index, entity in enumerate(scene.entities):
            if entity.parts:
                body, pose = model.body(str(index)).mocapid[0], poses.get(entity.name, entity.pose)
                data.mocap_pos[body], data.mocap_quat[body] = pose.position, pose.quat
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        for index, entity in enumerate(scene.entities):
            if fixed[index] == entity.shape:
                geom, pose = model.geom(str(index)), poses.get(entity.name) or entity.pose
                geom.size, geom.rgba = geom_size(entity), (*entity.color, 1)
                geom.rbound = math.hypot(*entity.size) / 2
                turn = np.eye(3) if entity.shape == "sphere" else pose.rotation  # no facets flicker
                data.geom_xpos[geom.id], data.geom_xmat[geom.id] = pose.position, turn.ravel()
        self._shadows = self._caster.cast(scene, data)

    def render_cameras(self, cameras: Sequence[Camera]) -> Images:
        if is_lost_to_a_fork():
            if os.getpid() not in self._stand_ins:
                self._stand_ins[os.getpid()] = DrawingProcess()
            return self._stand_ins[os.getpid()].draw((self._placed, cameras))
        images: Images = {}
        for camera in cameras:
            images[camera.name] = self.render_camera(camera)
            if camera.has_depth:
                assert self._canvas
                share = self._canvas.read_depth(camera.width, camera.height)[::-1]
                depth = _NEAR * _FAR / (_NEAR + share * (_FAR - _NEAR))
                images[camera.name + DEPTH] = np.where(share > 0, depth, np.inf).astype(np.float32)
        return images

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
        if not self.shows_robot:
            model.geom_group[model.body_rootid[model.geom_bodyid] == _PELVIS] = 5
        category = mujoco.mjtCatBit.mjCAT_STATIC.value | mujoco.mjtCatBit.mjCAT_DYNAMIC.value
        mujoco.mjv_updateScene(model, data, self._option, None, self._view, category, self._drawn)
        if not self._canvas or width > self._size[0] or height > self._size[1]:
            self._close_canvas()
            self._size = max(width, self._size[0]), max(height, self._size[1])
            model.vis.global_.offwidth, model.vis.global_.offheight = self._size
            self._canvas = Canvas(model)
        pixels = self._canvas.draw(self._drawn, self._shadows, width, height)
        return smooth_edges(np.asarray(cv2.flip(pixels, 0), np.uint8))

    def _in_view(self, optical: Pose, fovy: float, aspect: float) -> Array:
        """Whether each geom's bounding sphere reaches into the view's pyramid."""
        centers = (self._data.geom_xpos - optical.position) @ optical.rotation
        slopes = math.tan(fovy / 2) * vector([aspect, 1])
        outside = (np.abs(centers[:, :2]) - centers[:, 2:] * slopes) / np.hypot(1, slopes)
        radii = self._model.geom_rbound
        return np.asarray((outside.max(axis=1) <= radii) | (radii == 0))  # planes have no radius

    def close(self) -> None:
        self._close_canvas()
        if stand_in := self._stand_ins.pop(os.getpid(), None):
            stand_in.close()

    def _close_canvas(self) -> None:
        if self._canvas:
            self._canvas.close()
            self._canvas = None


def serve_drawings() -> None:
    """The other end of a `DrawingProcess`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a Ctrl-C is for its owner
    reserve_stdout()
    renderer = SceneRenderer(load_description())
    with suppress(EOFError, BrokenPipeError):
        while True:
            placed, cameras = pickle.load(sys.stdin.buffer)
            renderer.place(*placed)
            pickle.dump(renderer.render_cameras(cameras), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    renderer.close()
