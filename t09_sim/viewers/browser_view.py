"""A run in 3D in the browser. It only reads the run's files, so it cannot change a result."""

import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO

import viser

from t09_sim.common.console import say
from t09_sim.common.leases import require_free_port
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.robot.description import load_description
from t09_sim.viewers.stage import Stage
from t09_sim.viewers.timeline import EpisodeList
from t09_sim.viewers.view_tab import Tab

_TICK = 0.04  # s
_RELOAD_TIME = 3.0  # s for which a tab may be gone, and come back
_PANEL_WIDTH = 400  # pixels


def open_server(host: str, port: int) -> viser.ViserServer:
    require_free_port(host, port)  # viser would go on to the next one in silence
    with redirect_stdout(StringIO()):  # its banner
        server = viser.ViserServer(host, port, label="t09", verbose=False)
    # The share button would open a tunnel to a server of viser's makers.
    server.gui.configure_theme(show_logo=False, show_share_button=False)
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(_PANEL_WIDTH)
    return server


class BrowserView:
    """Gives each of the browser's tabs an episode and a timeline of its own."""

    def __init__(self, episodes: EpisodeList, server: viser.ViserServer, *, follows: bool) -> None:
        """With `follows`, a new tab keeps to the run's newest step."""
        self._episodes, self._server, self._follows = episodes, server, follows
        self._robot = load_description()
        self._renderer = SceneRenderer(self._robot)
        self._tabs: dict[int, Tab] = {}
        self._watched_at = -_RELOAD_TIME

    def serve(self, is_run_over: Callable[[], bool]) -> None:
        """Until interrupted; or once the run is over, until no tab is open."""
        while not is_run_over():
            self._tick()
        if self._is_watched:
            say("The 3D view stays open until you close its tab, or press Ctrl-C.")
        while self._is_watched:
            self._tick()

    @property
    def _is_watched(self) -> bool:
        was_just_watched = time.monotonic() < self._watched_at + _RELOAD_TIME
        return was_just_watched or bool(self._server.get_clients())

    def _tick(self) -> None:
        time.sleep(_TICK)
        clients = self._server.get_clients()
        self._tabs = {key: tab for key, tab in self._tabs.items() if key in clients}
        for key, client in clients.items():
            self._episodes.refresh()
            if key not in self._tabs:
                stage = Stage(client.scene, self._robot)
                self._tabs[key] = Tab(client, stage, self._episodes, self._renderer, self._follows)
            self._tabs[key].update()
            self._watched_at = time.monotonic()
