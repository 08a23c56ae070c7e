"""Draws states of scenes."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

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
    from t09_sim.drawing.canvas import Batch, Sheet

_SAMPLES = 2  # along each side of a small image's pixel
_AT_ONCE = 3  # pictures, each of which takes 12 bytes a pixel
_MOST_SHEETS = 2 * _AT_ONCE


class SceneRenderer:
    """One thread at a time may use it."""

    def __init__(self, robot: RobotDescription) -> None:
        self._description, self._body = robot, Kinematics(robot)
        self._context: Context | None = None
        self._scene: Scene | None = None
        self._batches: dict[Figures, Batch] = {}
        self._sheets: dict[tuple[int, int, int], Sheet] = {}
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
        views = [self._view_of(camera, size) for camera in cameras]
        images: Images = {}
        with self._open().in_use():
            for camera, sheet in zip(cameras, self._draw(views), strict=True):
                colors = sheet.read_colors()
                images[camera.name] = _shrink(colors) if size else smooth_edges(colors)
                if camera.has_depth and not size:
                    images[camera.name + DEPTH] = _in_metres(sheet.read_depth())
        return images

    def render_camera(self, camera: Camera) -> Pixels:
        return self.render_view(self._pose_of(camera), camera.fovy, camera.width, camera.height)

    def render_view(self, optical: Pose, fovy: float, width: int, height: int) -> Pixels:
        with self._open().in_use():
            [sheet] = self._draw([View(optical, fovy, width, height)])
            return smooth_edges(sheet.read_colors())

    def close(self) -> None:
        if self._context:
            self._context.close()
            self._context, self._batches, self._sheets = None, {}, {}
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

    def _view_of(self, camera: Camera, size: int) -> View:
        pose, width, height = self._pose_of(camera), camera.width, camera.height
        if not size:
            return View(pose, camera.fovy, width, height)
        columns, rows = fitted_size(width, height, size)
        return View(pose, camera.fovy, _SAMPLES * columns, _SAMPLES * rows, width / height)

    def _draw(self, views: Sequence[View]) -> Iterator["Sheet"]:
        """Read each before asking for the next. Another core fills one while this begins more."""
        for group in batched(views, _AT_ONCE):
            yield from [self._begin(view, place) for place, view in enumerate(group)]

    def _begin(self, view: View, place: int) -> "Sheet":
        from t09_sim.drawing.canvas import Batch, Choice, Sheet

        key = place, view.width, view.height
        sheet = self._sheets.pop(key, None) or Sheet((view.width, view.height))
        self._sheets[key] = sheet  # so the first is the one that has lain unused for longest
        if len(self._sheets) > _MOST_SHEETS:
            self._sheets.pop(next(iter(self._sheets))).free()
        for gone in self._batches.keys() - {self._robot, self._things}:
            self._batches.pop(gone).free()
        choices = []
        for figures in (self._robot, self._things) if self.shows_robot else (self._things,):
            if figures not in self._batches:
                self._batches[figures] = Batch(figures.pieces)
            choices.append(Choice(self._batches[figures], figures.poses, figures.choose(view)))
        lit = describe_view(view.projection, view.optical.position, self._placed[0].light)
        self._canvas.draw(sheet, lit, choices, self._shadows)
        return sheet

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


def _shrink(fine: Pixels) -> Pixels:
    size = fine.shape[1] // _SAMPLES, fine.shape[0] // _SAMPLES
    return np.asarray(cv2.resize(fine, size, interpolation=cv2.INTER_AREA), np.uint8)


def _in_metres(share: NDArray[np.float32]) -> NDArray[np.float32]:
    depth = NEAR * FAR / (NEAR + share * (FAR - NEAR))
    return np.where(share > 0, depth, np.inf).astype(np.float32)


def serve_drawings() -> None:
    """The stand-in's side."""
    renderer = SceneRenderer(load_description())

    def draw(placed: tuple[Any, ...], cameras: Sequence[Camera], size: int) -> Images:
        renderer.place(*placed)
        return renderer.render_cameras(cameras, size)

    answer_questions(draw)
    renderer.close()
