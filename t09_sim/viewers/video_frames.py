"""The pictures of an episode's video."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from t09_sim.common.geometry import Array, Pixels
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.wording import describe_ranking
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.description import load_description
from t09_sim.scene.state import SceneState
from t09_sim.viewers import views
from t09_sim.viewers.captions import Captions

_TILE, _WRIST = (640, 480), (256, 192)
FRAME_SIZE = 2 * _TILE[0], 2 * _TILE[1]
_MARGIN, _LABEL_WIDTH = 14, 100
_UNSEEN = 3e-4  # m or rad: a smaller change moves nothing by half a pixel
_LINES = {"Feedback": 3, "Posture": 1}


class Frames:
    """Draws the video's picture of each state."""

    def __init__(self, episode: StoredEpisode, changed: list[str]) -> None:
        self._unranked = describe_ranking(changed)
        self._episode, config, robot = episode, episode.config, load_description()
        head, *others = make_cameras(config.robot.cameras, robot.links, episode.setup.scene.cameras)
        self._head = replace(head, width=_TILE[0], height=_TILE[1])
        self._wrists = [replace(camera, width=_WRIST[0], height=_WRIST[1]) for camera in others[:2]]
        self._renderer = SceneRenderer(robot)
        self._captions = Captions(episode)
        self._panel_text: dict[str, str] = {}
        self._shown: Array | None = None

    def draw_all(self, states: Iterable[SceneState]) -> Iterator[Pixels]:
        self._shown = None  # so that they do not depend on what was drawn before
        return map(self.draw, states)

    def draw(self, state: SceneState) -> Pixels:
        poses = [state.pelvis, *(each.pose for each in state.objects.values())]
        numbers = np.concatenate([state.joint_positions, *(pose.to_list() for pose in poses)])
        if self._shown is None or np.abs(numbers - self._shown).max() > _UNSEEN:
            self._shown, self._views = numbers, self._draw_views(state)
        frame, (width, height) = np.empty((*FRAME_SIZE[::-1], 3), np.uint8), _TILE
        frame[:height, :width], frame[:height, width:], frame[height:, :width] = self._views[:3]
        self._draw_panel(state, frame[height:, width:])
        return frame

    def _draw_views(self, state: SceneState) -> list[Pixels]:
        renderer, scene = self._renderer, self._episode.setup.scene
        renderer.show(scene, state)
        return [
            renderer.render_camera(self._head),
            views.third_person(renderer, scene, state, _TILE),
            views.close_up(renderer, scene, state, _TILE),
            *map(renderer.render_camera, self._wrists),
        ]

    def _draw_panel(self, state: SceneState, panel: Pixels) -> None:
        text = self._captions.at(state)
        if text != self._panel_text:
            self._panel_text, self._panel = text, np.asarray(self._draw_text(text))
        panel[:] = self._panel
        seconds = state.step / self._episode.config.task.timing.action_rate
        posture = "fallen" if state.fallen else f"crouch level {state.crouch_level:.2f}"
        line = (
            f"{posture}, pelvis {state.pelvis.position[2]:.2f} m  |  {seconds:.1f} s, "
            f"{state.steps_used} steps"
        )
        views.stamp(panel, (_LABEL_WIDTH, self._posture_top), line, 15)
        for index, image in enumerate(self._views[3:]):
            left, top = 43 + index * (_WRIST[0] + 42), _TILE[1] - _WRIST[1] - 26
            panel[top : top + _WRIST[1], left : left + _WRIST[0]] = image

    def _draw_text(self, text: dict[str, str]) -> Image.Image:
        panel, setup = Image.new("RGB", _TILE, views.BACKGROUND), self._episode.setup
        draw, top = ImageDraw.Draw(panel), _MARGIN
        for label, content in (text | {"Posture": ""}).items():
            lines = _LINES.get(label, 2)
            views.write(draw, (_MARGIN, top), label, 15, views.FAINT)
            views.write(
                draw, (_LABEL_WIDTH, top), content, 15, width=_TILE[0] - _LABEL_WIDTH, lines=lines
            )
            self._posture_top, top = top, top + 19 * lines + 9
        views.write(draw, (_LABEL_WIDTH, top - 8), self._unranked, 13, views.WARNING)
        note = (
            f"Left and right wrist cameras. Simulated by {setup.backend}; drawn from "
            "the saved states."
        )
        views.write(draw, (43, _TILE[1] - 21), note, 12, views.FAINT)
        return panel
