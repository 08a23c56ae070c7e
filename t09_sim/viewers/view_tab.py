"""What one of the browser's tabs shows of a run."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from queue import Queue
from typing import Any

import viser

from t09_sim.analysis.terms import explain_failure
from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, rotation_z, vector
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.recording.wording import describe_verdict
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.description import load_description
from t09_sim.scene.state import SceneState
from t09_sim.viewers.stage import Stage
from t09_sim.viewers.timeline import EpisodeList, Timeline
from t09_sim.viewers.view_panel import Focus, Panel

_IMAGE_PERIOD = 0.3  # s
_WIDTH_PLAYING, _WIDTH_PAUSED = 320, 640  # pixels
_TRACKING = 0.35  # the share of its way that the view's middle makes up in a tick
# From the view's middle to the eye, in the robot's level frame.
_EYE = {Focus.ROBOT: (1.1, -0.8, 0.6), Focus.OBJECT: (0.5, -0.5, 0.35)}
_EYE_FOR_ROOM = (0.2, -3.2, 2.2)


class Tab:
    """Its user's wishes come from other threads, and wait in a queue for `update`."""

    def __init__(
        self,
        client: viser.ClientHandle,
        stage: Stage,
        episodes: EpisodeList,
        renderer: SceneRenderer,
        follows: bool,
    ) -> None:
        self._client, self._stage = client, stage
        self._episodes, self._renderer = episodes, renderer
        self._panel = panel = Panel(client.gui, follows)
        self._wishes: Queue[Callable[[], None]] = Queue()
        self._name = ""  # of the chosen episode
        self._timeline: Timeline | None = None
        self._position = 0.0  # in steps
        self._shown_step: int | None = None
        self._pictured: tuple[int, int] | None = None  # step and width
        self._middle: Array | None = None  # of the view; None until the eye has been placed
        self._updated_at = self._pictured_at = time.monotonic()
        panel.on_seek = partial(self._wish, self._seek)
        panel.show_cause.on_click(lambda _event: self._wishes.put(self._seek_cause))
        panel.episode.on_update(partial(self._wish, self._choose))
        panel.moment.on_update(partial(self._wish, self._seek_moment))
        panel.plays.on_update(partial(self._wish, self._play))
        panel.follows.on_update(partial(self._wish, self._follow))
        panel.focus.on_update(partial(self._wish, self._refocus))

    def update(self) -> None:
        elapsed, self._updated_at = time.monotonic() - self._updated_at, time.monotonic()
        while not self._wishes.empty():
            self._wishes.get()()
        outcomes = self._episodes.outcomes
        if not outcomes:
            self._panel.say_captions({"Waiting": "for the episode to start"})
            return
        if self._panel.follows.value:
            self._open(self._choose_newest())
        elif not self._name:
            failed = (name for name, outcome in outcomes.items() if outcome != "success")
            self._open(next(failed, next(iter(outcomes))))
        self._panel.list_episodes(outcomes, self._name, self._episodes.summary)
        try:
            self._advance(self._load(), elapsed)
        except (InputError, OSError) as error:
            self._panel.say_captions({"Damaged": str(error)})

    def _wish(self, act: Callable[[Any], None], event: viser.GuiEvent[Any]) -> None:
        if event.client:  # and not a change of our own
            self._wishes.put(partial(act, event.target.value))

    def _choose(self, label: str) -> None:
        self._panel.follows.value = False
        self._open(label.rpartition(": ")[0])

    def _seek(self, step: int) -> None:
        self._panel.plays.value = self._panel.follows.value = False
        self._position = step

    def _jump(self, step: int) -> None:
        """To a moment that is to be seen from the front, whichever way the robot faces by then."""
        self._seek(step)
        self._middle = None

    def _seek_cause(self) -> None:
        if self._timeline:
            self._jump(self._timeline.diagnosis.step)

    def _seek_moment(self, label: str) -> None:
        if moment := self._panel.moments_by_label.get(label):
            self._jump(moment.step)

    def _play(self, plays: bool) -> None:
        self._panel.follows.value = False
        if plays and self._timeline and self._position >= self._timeline.last_step:
            self._position = 0

    def _follow(self, follows: bool) -> None:
        if follows:
            self._panel.plays.value = True

    def _refocus(self, _focus: str) -> None:
        self._middle = None

    def _choose_newest(self) -> str:
        """With several running at a time, it stays with one until that has ended."""
        is_running = self._timeline and self._timeline.is_running
        return self._name if is_running else list(self._episodes.outcomes)[-1]

    def _open(self, name: str) -> None:
        if name != self._name:
            self._name, self._timeline = name, None

    def _load(self) -> Timeline:
        if self._timeline and not self._timeline.is_replaced:
            return self._timeline
        self._timeline = self._shown_step = self._pictured = self._middle = None
        self._position = 0
        self._stage.hide()
        self._panel.clear()
        self._timeline = Timeline(self._episodes.folder / self._name)
        self._stage.set_scene(self._timeline.episode.setup)
        return self._timeline

    def _advance(self, timeline: Timeline, elapsed: float) -> None:
        timeline.catch_up()
        panel, last = self._panel, timeline.last_step
        rate = timeline.episode.config.task.timing.action_rate
        self._tell_verdict(timeline)
        if last < 0:
            panel.say_captions({"Waiting": "for the episode's first step"})
            return
        if panel.follows.value:
            self._position = last
        elif panel.plays.value:
            self._position = min(self._position + rate * elapsed, last)
        step = min(int(self._position), last)
        panel.show_timeline(step, last, timeline.moments, rate)
        state = timeline.state(step)
        captions = timeline.captions.at(state) if timeline.captions else {}
        panel.say_captions({"Time": f"{step / rate:.1f} s"} | captions)
        if state.physics_ok:
            is_moving = step != self._shown_step
            with self._client.atomic():
                if is_moving:
                    self._shown_step = step
                    self._stage.show(state)
                self._track(timeline, state)
            self._show_cameras(timeline, state, _WIDTH_PLAYING if is_moving else _WIDTH_PAUSED)

    def _tell_verdict(self, timeline: Timeline) -> None:
        diagnosis, lines = timeline.diagnosis, {}
        if timeline.damage:
            lines["Damaged"] = timeline.damage
        if result := timeline.result:
            lines["Result"] = describe_verdict(result)
            if meaning := explain_failure(timeline.episode.setup.task, result["failure"] or ""):
                lines[result["failure"]] = meaning
        if diagnosis.text:
            lines["Why"] = diagnosis.text
        self._panel.say_verdict(lines)
        self._panel.offer_cause(diagnosis)

    def _track(self, timeline: Timeline, state: SceneState) -> None:
        """The eye moves along with what it looks at, so a user can still turn and zoom."""
        scene, camera = timeline.episode.setup.scene, self._client.camera
        focus = Focus(self._panel.focus.value)
        if focus is Focus.ROOM:
            wanted = (vector(scene.robot_start) + scene.target) / 2
        elif focus is Focus.OBJECT:
            wanted = scene.locate_subject(state)
        else:
            wanted = state.pelvis.position * [1, 1, 0.8]
        if self._middle is None:
            self._middle, eye = wanted, vector(_EYE_FOR_ROOM)
            if focus in _EYE:
                eye = rotation_z(state.pelvis.yaw) @ _EYE[focus]
            camera.position, camera.look_at = wanted + eye, wanted
        elif abs(wanted - self._middle).max() > 0.002:
            self._middle = self._middle + _TRACKING * (wanted - self._middle)
            # The browser reports its camera late, so only its angle and distance are taken.
            camera.position = self._middle + (camera.position - camera.look_at)

    def _show_cameras(self, timeline: Timeline, state: SceneState, width: int) -> None:
        is_due = time.monotonic() > self._pictured_at + _IMAGE_PERIOD
        if is_due and self._pictured != (state.step, width):
            scene, settings = timeline.episode.setup.scene, timeline.episode.config.robot.cameras
            self._renderer.show(scene, state)
            images = {}
            for camera in make_cameras(settings, load_description().links, scene.cameras):
                height = max(width * camera.height // camera.width, 1)
                view = replace(camera, width=width, height=height)
                images[camera.name] = self._renderer.render_camera(view)
            self._panel.show_pictures(images)
            self._pictured, self._pictured_at = (state.step, width), time.monotonic()
