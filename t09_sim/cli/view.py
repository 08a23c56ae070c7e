"""`t09 view`."""

import argparse
import signal
import threading
from contextlib import suppress

from t09_sim.cli.flags import add_run_folder, add_switch
from t09_sim.common.errors import InputError
from t09_sim.launching.watching import RUN_IS_OVER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)
    parser.add_argument(
        "--port", type=int, default=0, help="the port to listen on; by default a free one"
    )
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines watch")
    add_switch(parser, "follow", "wait for a run that has yet to start, and keep up with it")


def run(arguments: argparse.Namespace) -> None:
    run_is_over = threading.Event()
    signal.signal(RUN_IS_OVER, lambda _number, _frame: run_is_over.set())
    with suppress(KeyboardInterrupt):
        from t09_sim.viewers.browser_view import BrowserView, open_server
        from t09_sim.viewers.timeline import EpisodeList

        episodes = EpisodeList(arguments.folder)
        episodes.refresh()
        if not (arguments.follow or episodes.outcomes):
            raise InputError(f"{arguments.folder} holds no episode")
        server = open_server(arguments.host, arguments.port)
        view = BrowserView(episodes, server, follows=bool(arguments.follow))
        print(f"3D view: http://{arguments.host}:{server.get_port()}", flush=True)
        view.serve(run_is_over.is_set)
