"""`t09 view`."""

import argparse
from contextlib import suppress

from t09_sim.cli.flags import add_run_folder, add_switch
from t09_sim.common.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)
    parser.add_argument(
        "--port", type=int, default=0, help="the port to listen on; by default a free one"
    )
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines watch")
    add_switch(parser, "follow", "wait for a run that has yet to start, and keep up with it")


def run(arguments: argparse.Namespace) -> None:
    with suppress(KeyboardInterrupt):
        from t09_sim.viewers.browser_view import BrowserView, find_episodes, open_server

        if not (arguments.follow or find_episodes(arguments.folder)):
            raise InputError(f"{arguments.folder} holds no episode")
        server = open_server(arguments.host, arguments.port)
        view = BrowserView(arguments.folder, server, follows=bool(arguments.follow))
        print(f"3D view: http://{arguments.host}:{server.get_port()}", flush=True)
        view.serve()
