"""Launches one episode after another, without paying for Python's imports each time."""

import json
import select
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from t09_sim.env.options import SimOptions
from t09_sim.launching.launched_episode import ColdLauncher
from t09_sim.provision.ros import ros_environment
from t09_sim.provision.variables import check_ros_variables


class WarmLauncher(ColdLauncher):
    """Keeps a `fork_server`, and starts a new one if that has died. For one episode at a time."""

    def __init__(self, keep_open: Sequence[int] = ()) -> None:
        super().__init__(keep_open)
        self._link: socket.socket | None = None
        self._status: int | None = None

    def start(self, options: SimOptions, environment: Mapping[str, str], log: int) -> None:
        if not self._link or self._process.poll() is not None:
            self._start_server(options.prepared_python, log)
        assert self._link
        self._status, paths = None, {"out": str(Path(options.out).absolute())}
        request = {"options": options.changed() | paths, "environment": environment}
        with suppress(OSError):  # `poll` tells of a server that has died
            socket.send_fds(self._link, [b"."], [log])
            self._link.sendall(json.dumps(request | {"python": sys.executable}).encode() + b"\n")

    def poll(self, timeout: float = 0.0) -> int | None:
        if self._status is None and self._link and select.select([self._link], [], [], timeout)[0]:
            with suppress(OSError):
                self._status = next(iter(self._link.recv(1)), None)
            if self._status is None:
                self._status = self._process.wait()
        return self._status

    def stop(self) -> None:
        if self.poll() is None or self._process.poll() is not None:
            self.close()

    def close(self) -> None:
        if link := self._link:
            self._link = None
            link.close()
            super().stop()
            self._status = self._process.returncode if self._status is None else self._status

    def _start_server(self, python: str, log: int) -> None:
        self.close()
        environment = ros_environment()
        check_ros_variables(environment)
        link, other_end = socket.socketpair()
        with other_end:
            self._process = subprocess.Popen(
                [python, "-P", "-m", "t09_sim.launching.fork_server", str(other_end.fileno())],
                env=environment | {"OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                pass_fds=[other_end.fileno(), *self._keep_open],
            )
        self._link = link
