"""A run in 3D in the browser. It only reads the run's files, so it cannot change a result."""

import json
import time
from contextlib import redirect_stdout
from dataclasses import replace
from html import escape
from io import StringIO
from pathlib import Path

import numpy as np
import viser

from t09_sim.backends.mujoco.renderer import SceneRenderer
from t09_sim.common.errors import InputError
from t09_sim.common.geometry import vector
from t09_sim.common.leases import require_free_port
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import understanding
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.description import load_description
from t09_sim.scene.state import SceneState
from t09_sim.viewers.captions import Captions
from t09_sim.viewers.stage import Stage

_TICK, _IMAGE_PERIOD, _RELOAD_PERIOD = 0.04, 0.2, 0.5  # s
_IMAGE_WIDTH = 320
_EPISODES = [f"{'*/' * depth}states.jsonl" for depth in range(4)]


def find_episodes(folder: Path) -> list[str]:
    """The oldest first. A folder with `states.jsonl` has its protocol too."""
    found = (file for pattern in _EPISODES for file in folder.glob(pattern))
    files = sorted(found, key=lambda file: file.with_name("protocol.json").stat().st_mtime)
    names = (file.parent.relative_to(folder) for file in files)
    return [str(name) for name in names if "attempts" not in name.parts]


class _Timeline:
    """An episode whose files may still grow. It keeps where each state is, and not the states."""

    def __init__(self, folder: Path) -> None:
        self.episode, self._file = StoredEpisode(folder), folder / "states.jsonl"
        self._starts, self._captioned_at = [0], 0.0
        self.captions: Captions | None = None
        self.damage = ""
        self.catch_up()

    @property
    def last_step(self) -> int:
        """-1 before the first state."""
        return len(self._starts) - 2

    def catch_up(self) -> None:
        if self._file.exists():
            with self._file.open("rb") as lines:
                lines.seek(self._starts[-1])
                for line in (line for line in lines if line.endswith(b"\n")):
                    self._starts.append(self._starts[-1] + len(line))
        logs = self.episode.path.glob("*.jsonl")
        changed_at = max((log.stat().st_mtime for log in logs), default=0)
        if (self.damage or self._captioned_at < changed_at + _RELOAD_PERIOD) and (
            time.time() > self._captioned_at + _RELOAD_PERIOD
        ):
            self._captioned_at = time.time()
            try:
                self.captions, self.damage = Captions(StoredEpisode(self.episode.path)), ""
            except InputError as error:  # the states are still worth seeing
                self.damage = str(error)

    def state(self, step: int) -> SceneState:
        with self._file.open("rb") as lines, understanding(self._file):
            lines.seek(self._starts[step])
            return self.episode.read_state(json.loads(lines.readline()))


def open_server(host: str, port: int) -> viser.ViserServer:
    require_free_port(host, port)  # viser would go on to the next one in silence
    with redirect_stdout(StringIO()):  # its banner
        return viser.ViserServer(host, port, label="t09", verbose=False)


class BrowserView:
    """With `follows`, it waits for episodes, and keeps to the newest step until the user seeks."""

    def __init__(self, folder: Path, server: viser.ViserServer, *, follows: bool) -> None:
        self._folder, self._server, self._follows = folder, server, follows
        self._robot = load_description()
        self._stage, self._renderer = Stage(server.scene, self._robot), SceneRenderer(self._robot)
        gui = server.gui
        gui.configure_theme(control_layout="collapsible", show_logo=False, show_share_button=False)
        self._choice = gui.add_dropdown("Episode", ["."], visible=False)
        self._step = gui.add_slider("Step", 0, 1, 1, 0)
        self._plays = gui.add_checkbox("Play", True)
        self._panel = gui.add_html("")
        self._pictures: dict[str, viser.GuiImageHandle] = {}
        self._step.on_update(self._pause_if_dragged)
        self._plays.on_update(self._rewind_if_over)
        self._timeline: _Timeline | None = None
        self._names: list[str] = []
        self._opened, self._shown, self._pictured = "", -1, -1
        self._searched_at = self._pictured_at = self._position = 0.0

    def serve(self) -> None:
        """Until interrupted."""
        last = time.monotonic()
        while True:
            time.sleep(_TICK)
            last, elapsed = (now := time.monotonic()), now - last
            try:
                self._choose_episode()
                if self._timeline and self._server.get_clients():
                    self._advance(self._timeline, elapsed)
            except (InputError, OSError) as error:
                self._say({"Damaged": str(error)})

    def _pause_if_dragged(self, event: viser.GuiEvent[viser.GuiSliderHandle[int]]) -> None:
        if event.client:
            self._plays.value = self._follows = False

    def _rewind_if_over(self, event: viser.GuiEvent[viser.GuiCheckboxHandle]) -> None:
        if event.client and self._plays.value and self._step.value >= self._step.max:
            self._step.value = 0

    def _choose_episode(self) -> None:
        if not self._names or (self._follows and time.monotonic() > self._searched_at + 1):
            self._searched_at, names = time.monotonic(), find_episodes(self._folder)
            if names and names != self._names:
                self._names, self._choice.options = names, sorted(names)
                self._choice.visible = len(names) > 1
                self._choice.value = names[-1] if self._follows else min(names)
        if not self._names:
            self._say({"Waiting": "for the episode to start"})
        elif (name := self._choice.value) != self._opened:
            self._timeline = None
            self._timeline, self._opened = _Timeline(self._folder / name), name
            scene = self._timeline.episode.setup.scene
            self._stage.set_scene(scene)
            center = (vector(scene.robot_start) + scene[scene.destination].position) / 2
            cameras = [client.camera for client in self._server.get_clients().values()]
            for camera in (self._server.initial_camera, *cameras):
                camera.position, camera.look_at = center + vector([0.2, -3.2, 1.6]), center
            self._step.value, self._shown, self._pictured = 0, -1, -1

    def _advance(self, timeline: _Timeline, elapsed: float) -> None:
        timeline.catch_up()
        if (last := timeline.last_step) < 0:
            return
        if self._step.max != max(last, 1):
            self._step.max = max(last, 1)
        rate = timeline.episode.config.task.timing.action_rate
        if int(self._position) != self._step.value:
            self._position = self._step.value
        if self._plays.value:
            self._position = last if self._follows else min(self._position + rate * elapsed, last)
            self._step.value = int(self._position)
        state = timeline.state(step := min(self._step.value, last))
        captions = (
            timeline.captions.at(state) if timeline.captions else {"Damaged": timeline.damage}
        )
        self._say({"Time": f"{step / rate:.1f} s"} | captions)
        if state.physics_ok and step != self._shown:
            self._shown = step
            with self._server.atomic():
                self._stage.show(state)
        is_due = time.monotonic() > self._pictured_at + _IMAGE_PERIOD
        if state.physics_ok and step != self._pictured and is_due:
            self._show_cameras(timeline.episode, state)
            self._pictured, self._pictured_at = step, time.monotonic()

    def _show_cameras(self, episode: StoredEpisode, state: SceneState) -> None:
        """The first camera, with the others small below it."""
        scene, settings = episode.setup.scene, episode.config.robot.cameras
        self._renderer.show(scene, state)
        first, *others = make_cameras(settings, self._robot.links, scene.cameras)
        for label, cameras in (
            (first.name, [first]),
            (", ".join(it.name for it in others), others),
        ):
            size = _IMAGE_WIDTH, max(_IMAGE_WIDTH * first.height // first.width, 1)
            views = [replace(each, width=size[0], height=size[1]) for each in cameras]
            image = np.hstack([self._renderer.render_camera(view) for view in views])
            if label not in self._pictures:
                self._pictures[label] = self._server.gui.add_image(image, label, format="jpeg")
            self._pictures[label].image = image

    def _say(self, lines: dict[str, str]) -> None:
        rows = (
            f"<div><b>{escape(name)}</b> {escape(text[:500])}</div>" for name, text in lines.items()
        )
        style = "padding: 4px 12px; font-size: 13px; min-height: 11em; overflow-wrap: anywhere"
        content = f'<div id="panel" style="{style}">{"".join(rows)}</div>'
        if content != self._panel.content:
            self._panel.content = content
