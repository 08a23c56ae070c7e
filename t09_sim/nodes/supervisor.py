"""Runs the agent of a launch file, and sees to it that its episode is judged however it stops."""

import io
import math
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from t09_msgs import msg
from t09_msgs.srv import EndEpisode

from t09_sim.client.interface import latched
from t09_sim.common.lifetime import StopRequest, adopt_orphans, end_processes, owned_environment
from t09_sim.nodes.agent_command import agent_command
from t09_sim.nodes.agent_interfaces import set_up_interface
from t09_sim.nodes.options import SimOptions
from t09_sim.nodes.runtime import Host, run_node

TEMPORARY_FAILURE = 75  # EX_TEMPFAIL: the agent could not run, through no fault of its own
_LINGER = 10.0  # s that an agent gets to exit by itself, once its episode is over
_HIDDEN_VARIABLES = ("OLDPWD", "_", "ROS_LOG_DIR", "T09_TRUTH_DOMAIN_ID")


class Supervisor:
    def __init__(self, stop: StopRequest) -> None:
        self._stop = stop
        self._agent_domain = os.environ.pop(
            "T09_AGENT_DOMAIN_ID", os.environ.get("ROS_DOMAIN_ID", "0")
        )
        self._host = Host("supervisor")
        self._options = self._host.read_options(SimOptions)
        self._episode: msg.Episode = None
        self._score: msg.Score = None
        node = self._host.node
        node.create_subscription(
            msg.Episode, "episode", partial(setattr, self, "_episode"), latched()
        )
        node.create_subscription(
            msg.Score, "truth/score", partial(setattr, self, "_score"), latched()
        )
        self._end = node.create_client(EndEpisode, "truth/end")

    def run(self) -> None:
        with ExitStack() as cleanup:
            cleanup.callback(self._host.close)
            if self._wait(lambda: self._episode and self._end.service_is_ready()):
                scratch = TemporaryDirectory(prefix="t09-agent-", ignore_cleanup_errors=True)
                folder = Path(cleanup.enter_context(scratch))
                adopt_orphans()
                cleanup.callback(lambda: end_processes(psutil.Process().children(recursive=True)))
                self._supervise(folder)

    def _supervise(self, folder: Path) -> None:
        options = self._options
        setup = set_up_interface(
            options.interface, folder, Path(options.out), self._environment(folder)
        )

        def gateway_has_ended() -> bool:
            return setup.gateway is not None and setup.gateway.poll() is not None

        self._wait(lambda: setup.is_ready or gateway_has_ended())
        agent = self._start_agent(folder, setup.environment)
        timeout = options.episode_timeout or options.load_config().task.timing.episode_timeout
        self._wait(
            lambda: agent.poll() is not None or self._episode.ended or gateway_has_ended(), timeout
        )
        if gateway_has_ended():
            self._end.call_async(
                EndEpisode.Request(reason="gateway_failed", error="the file gateway failed")
            )
        elif not self._stop and not self._episode.ended:
            self._end.call_async(_explain_stop(agent.poll()))
        self._wait(self._is_judged)
        if setup.gateway:
            self._wait(gateway_has_ended, _LINGER)
        if self._episode.end_reason == "done":
            self._wait(lambda: agent.poll() is not None, _LINGER)

    def _wait(self, condition: Callable[[], object], timeout: float = math.inf) -> bool:
        return self._host.spin_until(lambda: self._stop or condition(), timeout) and not self._stop

    def _is_judged(self) -> bool:
        score = self._score
        return bool(score and score.final and score.episode_id == self._episode.episode_id)

    def _environment(self, folder: Path) -> dict[str, str]:
        environment = {
            name: value for name, value in os.environ.items() if name not in _HIDDEN_VARIABLES
        }
        environment.update(
            PWD=str(folder),
            PYTHONUNBUFFERED="1",
            ROS_DOMAIN_ID=self._agent_domain,
            T09_NAMESPACE=self._host.node.get_namespace(),
        )
        if self._options.agent == "scripted":
            environment["T09_TRUTH_DOMAIN_ID"] = str(self._host.context.get_domain_id())
        return environment

    def _start_agent(self, folder: Path, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        # Through a pipe, since the name of a log file would show the agent its seed.
        agent = subprocess.Popen(
            [sys.executable, "-P", "-m", "t09_sim.common.leash", *agent_command(self._options)],
            cwd=folder,
            env=environment | owned_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        threading.Thread(target=self._copy_output, args=(agent.stdout,), daemon=True).start()
        return agent

    def _copy_output(self, output: io.BufferedReader) -> None:
        while chunk := output.read1():
            with suppress(OSError):  # a full disk must not block the agent
                with (Path(self._options.out) / "agent.log").open("ab") as log:
                    log.write(chunk)
                os.write(sys.stdout.fileno(), chunk)


def _explain_stop(exit_status: int | None) -> EndEpisode.Request:
    if exit_status is None:
        return EndEpisode.Request(reason="episode_timeout")
    if exit_status == TEMPORARY_FAILURE:
        error = f"the agent exited with status {TEMPORARY_FAILURE}: it could not run"
        return EndEpisode.Request(reason="agent_unavailable", error=error)
    return EndEpisode.Request(reason="agent_crashed" if exit_status else "agent_exited")


if __name__ == "__main__":
    run_node(lambda stop: Supervisor(stop).run())
