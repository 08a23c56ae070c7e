"""An episode's video, drawn from its saved states."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw

from t09_sim.backends.mujoco.renderer import SceneRenderer
from t09_sim.common.console import track
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import staged
from t09_sim.common.geometry import Pixels
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.wording import describe_ranking
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.description import load_description
from t09_sim.scene.state import SceneState
from t09_sim.viewers import views
from t09_sim.viewers.captions import Captions

_TILE, _WRIST = (640, 480), (256, 192)
_MARGIN, _LABEL_WIDTH = 14, 100
_LINES = {"Feedback": 3, "Posture": 1}


def video_name(episode: StoredEpisode) -> str:
    setup, result = episode.setup, episode.result or {}
    score = "none" if result.get("score") is None else f"{result['score']:.1f}"
    success = int(result.get("success", False))
    return f"episode=s{setup.seed}_l{setup.layout}-success={success}-score={score}.mp4"


def write_video(episode: StoredEpisode, changed: list[str]) -> Path:
    """`changed` is what makes the episode unranked."""
    states = [state for state in episode.states if state.physics_ok]
    if not states:
        raise InputError(f"{episode.path} has no saved states to draw")
    path, size = episode.path / video_name(episode), (2 * _TILE[0], 2 * _TILE[1])
    rate = episode.config.task.timing.action_rate
    with closing(Frames(episode, changed)) as frames, staged(path) as file:
        settings = ["-preset", "veryfast", "-crf", "23", "-g", str(rate), "-movflags", "+faststart"]
        encoder = imageio_ffmpeg.write_frames(
            str(file.absolute()),
            size,
            fps=rate,
            quality=None,
            output_params=settings,
            ffmpeg_log_level="error",
        )
        with closing(encoder):
            encoder.send(None)
            for state in track(states, f"Rendering {episode.path.absolute().name}"):
                encoder.send(frames.draw(state))
        if imageio_ffmpeg.count_frames_and_secs(str(file.absolute()))[0] != len(states):
            raise T09Error(f"ffmpeg did not write all of {path}; is the disk full?")
    return path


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

    def draw(self, state: SceneState) -> Pixels:
        renderer, scene = self._renderer, self._episode.setup.scene
        renderer.show(scene, state)
        top = [
            renderer.render_camera(self._head),
            views.third_person(renderer, scene, state, _TILE),
        ]
        bottom = [views.close_up(renderer, scene, state, _TILE), self._draw_panel(state)]
        return np.vstack([np.hstack(top), np.hstack(bottom)])

    def close(self) -> None:
        self._renderer.close()

    def _draw_panel(self, state: SceneState) -> Pixels:
        if (text := self._captions.at(state)) != self._panel_text:
            self._panel_text, self._panel = text, self._draw_text(text)
        panel = self._panel.copy()
        seconds = state.step / self._episode.config.task.timing.action_rate
        posture = "fallen" if state.fallen else f"crouch level {state.crouch_level:.2f}"
        line = (
            f"{posture}, pelvis {state.pelvis.position[2]:.2f} m  |  {seconds:.1f} s, "
            f"{state.steps_used} steps"
        )
        views.write(ImageDraw.Draw(panel), (_LABEL_WIDTH, self._posture_top), line, 15)
        for index, camera in enumerate(self._wrists):
            corner = (43 + index * (_WRIST[0] + 42), _TILE[1] - _WRIST[1] - 26)
            panel.paste(Image.fromarray(self._renderer.render_camera(camera)), corner)
        return np.asarray(panel)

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
            f"Left and right wrist cameras. Simulated by {setup.backend}; drawn by MuJoCo from "
            "the saved states."
        )
        views.write(draw, (43, _TILE[1] - 21), note, 12, views.FAINT)
        return panel
