"""Draws states of scenes."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from t09_sim.common.answering import AnsweringProcess, answer_questions
from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Array, Images, Pixels, Pose
from t09_sim.drawing.context import Context, is_lost_to_a_fork
from t09_sim.drawing.figures import FAR, NEAR, Figures, View
from t09_sim.drawing.pieces import list_robot_pieces, list_scene_pieces
from t09_sim.drawing.shaders import describe_view
from t09_sim.drawing.shadows import ShadowCaster
from t09_sim.drawing.smoothing import smooth_edges
from t09_sim.provision.system import GL_CURE
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription, load_description
from t09_sim.robot.kinematics import Kinematics
from t09_sim.robot.policy_inputs import fitted_size
from t09_sim.robot.reports import DEPTH
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState

if TYPE_CHECKING:
    from t09_sim.drawing.canvas import Batch

_SAMPLES = 2  # along each side of a small image's pixel


class SceneRenderer:
    """One thread at a time may use it."""

    def __init__(self, robot: RobotDescription) -> None:
        self._description, self._body = robot, Kinematics(robot)
        self._context: Context | None = None
        self._scene: Scene | None = None
        self._batches: dict[Figures, Batch] = {}
        self._stand_ins: dict[int, AnsweringProcess] = {}  # by the process that has started it
        self.shows_robot = True

    def show(self, scene: Scene, state: SceneState) -> None:
        """Set the state that later calls draw."""
        poses = {name: each.pose for name, each in state.objects.items()}
        self.place(scene, state.pelvis, state.joint_positions, poses)

    def place(self, scene: Scene, pelvis: Pose, joints: Array, poses: Mapping[str, Pose]) -> None:
        """The same from its parts; `poses` are those of the moving entities."""
        self._placed = scene, pelvis, joints, poses
        if self._scene is None:
            self._robot = Figures(list_robot_pieces(self._description))
        if scene is not self._scene and scene != self._scene:
            self._things = Figures(list_scene_pieces(scene))
            self._caster = ShadowCaster(scene, self._robot.pieces)
        self._scene = scene
        self._body.set(pelvis, joints)
        links = self._body.link_matrices()
        things = {it.name: (poses.get(it.name) or it.pose).matrix for it in scene.moving}
        self._robot.place(links)
        self._things.place(things)
        self._shadows = self._caster.cast(links, things)

    def render_cameras(self, cameras: Sequence[Camera], size: int = 0) -> Images:
        """With `size`, each image is shrunk to that longer side, and has no depth."""
        if is_lost_to_a_fork():
            return self._stand_in().ask(self._placed, cameras, size)
        if size:
            return {camera.name: self._render_small(camera, size) for camera in cameras}
        images: Images = {}
        for camera in cameras:
            images[camera.name] = self.render_camera(camera)
            if camera.has_depth:
                with self._open().in_use():
                    share = self._canvas.read_depth()
                depth = NEAR * FAR / (NEAR + share * (FAR - NEAR))
                images[camera.name + DEPTH] = np.where(share > 0, depth, np.inf).astype(np.float32)
        return images

    def render_camera(self, camera: Camera) -> Pixels:
        return self.render_view(self._pose_of(camera), camera.fovy, camera.width, camera.height)

    def render_view(self, optical: Pose, fovy: float, width: int, height: int) -> Pixels:
        return smooth_edges(self._draw(View(optical, fovy, width, height)))

    def close(self) -> None:
        if self._context:
            self._context.close()
            self._context, self._batches = None, {}
        if stand_in := self._stand_ins.pop(os.getpid(), None):
            stand_in.close()

    def _stand_in(self) -> AnsweringProcess:
        """A new process, which draws for one in which OpenGL no longer works."""
        if os.getpid() not in self._stand_ins:
            program = f"from {__name__} import serve_drawings; serve_drawings()"
            self._stand_ins[os.getpid()] = AnsweringProcess(
                "the process that draws the cameras", [sys.executable, "-P", "-c", program]
            )
        return self._stand_ins[os.getpid()]

    def _pose_of(self, camera: Camera) -> Pose:
        return camera.pose_on(self._body.pose(camera.link))

    def _render_small(self, camera: Camera, size: int) -> Pixels:
        width, height = fitted_size(camera.width, camera.height, size)
        fine = _SAMPLES * width, _SAMPLES * height
        view = View(self._pose_of(camera), camera.fovy, *fine, camera.width / camera.height)
        small = cv2.resize(self._draw(view), (width, height), interpolation=cv2.INTER_AREA)
        return np.asarray(small, np.uint8)

    def _draw(self, view: View) -> Pixels:
        with self._open().in_use():
            from t09_sim.drawing.canvas import Batch, Choice

            for gone in self._batches.keys() - {self._robot, self._things}:
                self._batches.pop(gone).free()
            choices = []
            for figures in (self._robot, self._things) if self.shows_robot else (self._things,):
                if figures not in self._batches:
                    self._batches[figures] = Batch(figures.pieces)
                choices.append(Choice(self._batches[figures], figures.poses, figures.choose(view)))
            lit = describe_view(view.projection, view.optical.position, self._placed[0].light)
            return self._canvas.draw((view.width, view.height), lit, choices, self._shadows)

    def _open(self) -> Context:
        if not self._context:
            try:
                context = Context()
                from t09_sim.drawing.canvas import Canvas

                with context.in_use():
                    self._canvas = Canvas()
            except Exception as error:  # each loader has errors of its own
                raise T09Error(
                    f"cannot start OpenGL with MUJOCO_GL={os.environ.get('MUJOCO_GL')}: {error}. "
                    f"{GL_CURE}"
                ) from error
            self._context = context
        return self._context


def serve_drawings() -> None:
    """The stand-in's side."""
    renderer = SceneRenderer(load_description())

    def draw(placed: tuple[Any, ...], cameras: Sequence[Camera], size: int) -> Images:
        renderer.place(*placed)
        return renderer.render_cameras(cameras, size)

    answer_questions(draw)
    renderer.close()
