"""Starts each episode's nodes as copies of this process, which has already imported their code.

It never runs a node or a user's task itself, so no episode can leave anything for the next.
Nothing that it imports may start a thread: a copy would lack that thread, and could hang.
`warm_launcher.py` starts it, and is the other end of its socket.
"""

import json
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import psutil

from t09_sim.client.remappings import inherited_remappings, remapping_arguments
from t09_sim.common.errors import exit_at_once, report_errors
from t09_sim.common.faults import describe_exit, report_fault
from t09_sim.common.lifetime import adopt_orphans, end_processes, owned_environment
from t09_sim.env.options import SimOptions
from t09_sim.env.warm_up import warm_up
from t09_sim.launching.nodes import TIME_TO_WRITE, PlannedNode, plan_nodes
from t09_sim.provision.shared_memory import sweep_stale_segments
from t09_sim.recording.bag import repair_all
from t09_sim.ros.node_context import run_node
from t09_sim.ros.warm_up import warm_up_rclpy

_LONGEST_REQUEST = 2**22
_POLL_TIME = 0.01
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class ForkServer:
    """Runs one episode for each request. Like a launch, that ends with the first of its nodes."""

    def __init__(self, link: socket.socket) -> None:
        self._link, self._is_stopping = link, False
        for number in _STOP_SIGNALS:
            signal.signal(number, self._stop)
        self._users_environment = dict(os.environ)
        adopt_orphans()

    def serve(self) -> int:
        while not self._is_stopping:
            if not self._has_news(10 * _POLL_TIME):
                continue
            _, logs, *_ = socket.recv_fds(self._link, 1, 1)
            if not logs:  # the evaluation is over, or dead
                return 0
            with self._link.makefile() as lines:
                request = json.loads(lines.readline(_LONGEST_REQUEST))
            os.environ.update(request["environment"])
            self._users_environment.update(request["environment"])
            sys.executable = request["python"]  # agents run in the user's, whatever the engine's is
            _send_output_to(logs[0])
            status = report_errors(lambda: self._run(SimOptions.parse(request["options"])))  # noqa: B023
            _send_output_to(os.open(os.devnull, os.O_WRONLY))
            if not self._is_stopping:  # or a request could come that is never served
                with suppress(OSError):
                    self._link.send(bytes([status]))
        return 1

    def _run(self, options: SimOptions) -> int:
        out = Path(options.out)
        nodes = plan_nodes(options, out, int(os.environ["ROS_DOMAIN_ID"]))
        modules = [_import_node(node) for node in nodes]
        warm_up(options.backend)
        warm_up_rclpy()
        if self._is_stopping or self._has_news(0):
            return 1
        sweep_stale_segments()
        running: dict[int, str] = {}
        try:
            # A copy must not hear of a stop while it still has our handler.
            signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
            for node, module in zip(nodes, modules, strict=True):
                pid = os.fork()
                if not pid:
                    self._become(node, module, options.namespace)
                running[pid] = node.name
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
            failed = self._watch(running)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
            end_processes(psutil.Process().children(recursive=True))
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
        sweep_stale_segments()
        if failed and options.record:
            repair_all(out)
        return int(failed)

    def _become(self, node: PlannedNode, module: ModuleType, namespace: str) -> NoReturn:
        try:
            for number in _STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
            self._link.close()
            with suppress(OSError):
                Path("/proc/self/comm").write_text(f"t09-{node.name}")  # what `top` shows
            if node.name == "supervisor":  # its agent must not get what the engine's libraries set
                os.environ.clear()
                os.environ.update(self._users_environment)
            os.environ.update(node.environment | owned_environment(os.getppid()))
            rules = [f"__ns:=/{namespace.lstrip('/')}", *inherited_remappings()]
            sys.argv = [node.name, *node.arguments, *remapping_arguments(rules)]
            run_node(module.main)
        finally:
            exit_at_once(1)

    def _watch(self, running: dict[int, str]) -> bool:
        """Until all have ended, or have had their time to. Returns whether one failed."""
        deadline, failed, has_ended = None, False, False
        while running and (deadline is None or time.monotonic() < deadline):
            pid, outcome = os.waitpid(-1, os.WNOHANG)
            if name := running.pop(pid, None):
                status, has_ended = os.waitstatus_to_exitcode(outcome), True
                if status > 0 or (status < 0 and deadline is None):
                    failed = True
                    cause = describe_exit(name, status)
                    report_fault(cause)
                    print(f"t09: {cause}", flush=True)
            elif deadline is None:
                self._is_stopping |= self._has_news(_POLL_TIME)
            else:
                time.sleep(_POLL_TIME)
            if deadline is None and (has_ended or self._is_stopping):
                deadline = time.monotonic() + TIME_TO_WRITE
                for other in running:
                    os.kill(other, signal.SIGINT)
        return failed

    def _has_news(self, timeout: float) -> bool:
        """A request; or during an episode, that the other end has closed."""
        return bool(select.select([self._link], [], [], timeout)[0])

    def _stop(self, _signal: int, _frame: object) -> None:
        self._is_stopping = True


def _import_node(node: PlannedNode) -> ModuleType:
    module = import_module(f"t09_sim.{node.module}")
    return module if hasattr(module, "main") else import_module(f"{module.__name__}.__main__")


def _send_output_to(descriptor: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
        os.dup2(descriptor, stream.fileno())
    os.close(descriptor)


if __name__ == "__main__":
    exit_at_once(report_errors(ForkServer(socket.socket(fileno=int(sys.argv[1]))).serve))
