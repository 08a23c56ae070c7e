"""An episode's video, drawn from its saved states."""

import os
import subprocess
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import batched, cycle
from pathlib import Path

import cv2
import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw

from t09_sim.common.capacity import usable_cores
from t09_sim.common.console import track
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import staged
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
_MARGIN, _LABEL_WIDTH = 14, 100
_MOST_THREADS, _RUN = 6, 5  # each thread draws so many frames in a row
_UNSEEN = 3e-4  # m or rad: a smaller change moves nothing by half a pixel
_ENCODING = ["-preset", "ultrafast", "-crf", "27", "-movflags", "+faststart"]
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
    with closing(draw_frames(episode, changed, states)) as frames, staged(path) as file:
        encoder = imageio_ffmpeg.write_frames(
            str(file.absolute()),
            size,
            fps=rate,
            pix_fmt_in="yuv420p",
            quality=None,
            output_params=[*_ENCODING, "-g", str(rate)],
            ffmpeg_log_level="error",
        )
        with closing(encoder):
            encoder.send(None)
            for _ in track(states, f"Rendering {episode.path.absolute().name}"):
                # OpenCV converts five times as fast as ffmpeg.
                encoder.send(cv2.cvtColor(next(frames), cv2.COLOR_RGB2YUV_I420))
        if count_frames(file) != len(states):
            raise T09Error(f"ffmpeg did not write all of {path}; is the disk full?")
    return path


def count_frames(file: Path) -> int:
    """Without decoding them, as imageio_ffmpeg would."""
    flags = ("-i", str(file.absolute()), "-c", "copy", "-f", "framecrc", "-")
    listed = subprocess.run(
        [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", *flags], capture_output=True
    ).stdout
    return listed.count(b"\n0,")


def draw_frames(
    episode: StoredEpisode, changed: list[str], states: Sequence[SceneState]
) -> Generator[Pixels]:
    """On a thread for each core, since OpenGL on a CPU does much of its work on the caller's."""
    cv2.setNumThreads(1)  # its further threads would spin on the cores that ours need
    if os.environ.get("MUJOCO_GL") == "glfw":  # it allows no other thread than the main one
        with closing(Frames(episode, changed)) as frames:
            yield from map(frames.draw, states)
        return
    with ExitStack() as stack:
        painters = []
        for _ in range(min(usable_cores(), _MOST_THREADS)):
            thread, frames = stack.enter_context(ThreadPoolExecutor(1)), Frames(episode, changed)
            stack.callback(thread.submit, frames.close)  # its context belongs to that thread
            painters.append((thread, frames))
        orders: deque[Future[list[Pixels]]] = deque()
        for (thread, frames), run in zip(cycle(painters), batched(states, _RUN)):
            orders.append(thread.submit(frames.draw_all, run))
            if len(orders) > 2 * len(painters):
                yield from orders.popleft().result()
        while orders:
            yield from orders.popleft().result()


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

    def draw_all(self, states: Sequence[SceneState]) -> list[Pixels]:
        return [self.draw(state) for state in states]

    def draw(self, state: SceneState) -> Pixels:
        poses = [state.pelvis, *(each.pose for each in state.objects.values())]
        numbers = np.concatenate([state.joint_positions, *(pose.to_list() for pose in poses)])
        if self._shown is None or np.abs(numbers - self._shown).max() > _UNSEEN:
            self._shown, self._views = numbers, self._draw_views(state)
        frame, (width, height) = np.empty((2 * _TILE[1], 2 * _TILE[0], 3), np.uint8), _TILE
        frame[:height, :width], frame[:height, width:], frame[height:, :width] = self._views[:3]
        self._draw_panel(state, frame[height:, width:])
        return frame

    def close(self) -> None:
        self._renderer.close()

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
