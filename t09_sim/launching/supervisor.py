"""Runs the agent of a launch file, and sees to it that its episode is judged however it stops."""

import io
import itertools
import math
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import psutil
from t09_msgs import msg
from t09_msgs.srv import EndEpisode

from t09_sim.client.interface import latched
from t09_sim.client.policy_images import POLICY_IMAGES_VARIABLE
from t09_sim.client.remappings import REMAPS_VARIABLE, remapping_arguments
from t09_sim.client.truth import TRUTH_DOMAIN_VARIABLE
from t09_sim.common.capped_log import CappedLog
from t09_sim.common.errors import InputError, T09Error, describe_error
from t09_sim.common.faults import FaultLog, describe_exit, report_fault
from t09_sim.common.lifetime import StopRequest, adopt_orphans, end_processes, owned_environment
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import (
    BUILT_IN,
    LATENCY_LOG,
    agent_command,
    runs_in_our_launcher,
)
from t09_sim.launching.agent_interfaces import set_up_interface
from t09_sim.provision.variables import anchored_paths, ros_can_log
from t09_sim.recording.results import add_latency
from t09_sim.ros.node_context import NodeContext, run_node
from t09_sim.ros.supervised_run import TEMPORARY_FAILURE, SupervisedRun, absolute_rules, list_extras
from t09_sim.scene.state import EndReason
from t09_sim.tasks.judging import Outcome
from t09_sim.tasks.protocol import DEFAULT_TASK
from t09_sim.tasks.registry import is_built_in

_LINGER = 10.0  # s that an agent gets to exit by itself, once its episode is over
_HIDDEN_VARIABLES = ("OLDPWD", "_", "ROS_LOG_DIR", TRUTH_DOMAIN_VARIABLE)
_ECHOED_LINES = 20_000  # launch takes long over each, and would be late to stop


class Supervisor:
    """Starts the agent once the simulator is ready, and ends the episode when the agent stops."""

    def __init__(self, stop: StopRequest) -> None:
        self._stop = stop
        own_domain = os.environ.get("ROS_DOMAIN_ID") or "0"
        self._agent_domain = int(os.environ.pop("T09_AGENT_DOMAIN_ID", own_domain))
        self._ros = NodeContext("supervisor")
        self._options = self._ros.read_options(SimOptions)
        self._episode: msg.Episode = None
        self._score: msg.Score = None
        node = self._ros.node
        node.create_subscription(
            msg.Episode, "episode", partial(setattr, self, "_episode"), latched()
        )
        node.create_subscription(
            msg.Score, "truth/score", partial(setattr, self, "_score"), latched()
        )
        self._has_had_command = False
        node.create_subscription(msg.CommandRecord, "command_log", self._note_command, latched())
        self._end = node.create_client(EndEpisode, "truth/end")
        rules = (rule for flag, rule in itertools.pairwise(sys.argv) if flag in ("-r", "--remap"))
        self._remappings = absolute_rules(rules, node.get_namespace())
        self._agent_faults = FaultLog()
        self._agent_log: CappedLog | None = None
        self._echoed_lines = 0

    def run(self) -> None:
        with ExitStack() as cleanup:
            cleanup.callback(self._ros.close)
            if not (self._starts_agent_early or self._await_simulator()):
                return
            try:
                scratch = TemporaryDirectory(prefix="t09-agent-", ignore_cleanup_errors=True)
                folder = Path(cleanup.enter_context(scratch))
                adopt_orphans()
                cleanup.callback(self._end_children)
                self._supervise(folder)
            except Exception as error:
                self._end_episode(_our_failure("supervisor_failed", describe_error(error)))
                raise
        if self._is_judged() and self._score.outcome == Outcome.ERROR and not self._stop:
            raise T09Error(f"the episode has no score: {self._score.detail}")

    @property
    def _starts_agent_early(self) -> bool:
        """Our own agents wait for a simulator that starts quickly, and can load in that time."""
        options = self._options
        is_plain = options.interface == "ros" and options.mode == "lockstep"
        is_quick = options.backend == "mujoco" and is_built_in(options.task or DEFAULT_TASK)
        return options.agent in BUILT_IN and is_quick and is_plain and not list_extras(options)

    def _await_simulator(self) -> bool:
        return self._wait(lambda: self._episode and self._end.service_is_ready())

    def _supervise(self, folder: Path) -> None:
        options = self._options
        setup = set_up_interface(options, folder, self._environment(folder))
        gateway = setup.gateway

        def gateway_has_ended() -> bool:
            return gateway is not None and gateway.poll() is not None

        self._wait(lambda: setup.is_ready or gateway_has_ended())
        if self._stop:
            return
        if gateway and gateway_has_ended():
            self._end_episode(self._explain_gateway(gateway.returncode))
            return
        agent = self._start_agent(folder, setup.environment)
        if not self._await_simulator():
            return
        # A policy server's latency must not change a score; its agent times each answer itself.
        limit = options.load_config().task.timing.episode_timeout
        self._wait(
            lambda: agent.poll() is not None or self._episode.ended or gateway_has_ended(),
            math.inf if options.has_policy_server and not options.episode_timeout else limit,
        )
        if self._stop or self._episode.ended:
            self._wait(self._is_judged)
        elif not gateway or gateway.poll() is None:
            self._end_episode(self._explain_agent(agent.poll()))
        elif gateway.returncode == InputError.exit_status:  # the agent has damaged its folder
            self._end_episode(EndEpisode.Request(reason=EndReason.AGENT_CRASHED))
        else:
            self._end_episode(self._explain_gateway(gateway.returncode))
        if gateway:
            self._wait(gateway_has_ended, _LINGER)
        if self._episode.end_reason == EndReason.DONE:
            self._wait(lambda: agent.poll() is not None, _LINGER)
        if options.has_policy_server and (log := folder / LATENCY_LOG).exists():
            add_latency(Path(options.out), [float(line) for line in log.read_text().split()])

    def _explain_agent(self, status: int | None) -> EndEpisode.Request:
        """`status` is the wrapper's, or None if the agent's time is up."""
        if status is not None and status < 0:
            return _our_failure("supervisor_failed", describe_exit("agent's wrapper", status))
        if status == 128 + signal.SIGKILL and runs_in_our_launcher(self._options):
            cause = describe_exit("agent's launcher", -signal.SIGKILL)
            return _our_failure("supervisor_failed", cause)
        # After the first command, the simulator takes neither excuse.
        fault = self._agent_faults.first()
        if fault and not self._has_had_command:
            return EndEpisode.Request(reason=EndReason.AGENT_UNAVAILABLE, error=fault.message)
        if status == TEMPORARY_FAILURE:
            error = f"{describe_exit('agent', status)}: it could not run"
            return EndEpisode.Request(reason=EndReason.AGENT_UNAVAILABLE, error=error)
        if status is None:
            return EndEpisode.Request(reason=EndReason.EPISODE_TIMEOUT)
        return EndEpisode.Request(
            reason=EndReason.AGENT_CRASHED if status else EndReason.AGENT_EXITED
        )

    def _explain_gateway(self, status: int) -> EndEpisode.Request:
        fault = self._agent_faults.first()
        cause = fault.message if fault else describe_exit("gateway", status)
        return EndEpisode.Request(
            reason="gateway_failed", error=f"the file gateway failed: {cause}"
        )

    def _end_episode(self, request: EndEpisode.Request) -> None:
        self._end.call_async(request)
        self._wait(self._is_judged)

    def _end_children(self) -> None:
        end_processes(psutil.Process().children(recursive=True))
        if self._agent_log:
            self._agent_log.finish()

    def _wait(self, condition: Callable[[], object], timeout: float = math.inf) -> bool:
        return self._ros.spin_until(lambda: self._stop or condition(), timeout) and not self._stop

    def _is_judged(self) -> bool:
        score = self._score
        return bool(
            score and self._episode and score.final and score.episode_id == self._episode.episode_id
        )

    def _environment(self, folder: Path) -> dict[str, str]:
        environment = {
            name: value for name, value in os.environ.items() if name not in _HIDDEN_VARIABLES
        }
        namespace = self._ros.node.get_namespace()
        environment |= anchored_paths(environment)
        if not ros_can_log(environment):
            environment["ROS_LOG_DIR"] = str(folder / ".ros-log")
        extras = list_extras(self._options)
        environment |= SupervisedRun(
            self._agent_domain, namespace, self._options.mode, extras
        ).environment
        environment |= self._agent_faults.environment
        environment |= {
            "PWD": str(folder),
            "PYTHONUNBUFFERED": "1",
            "ROS_DOMAIN_ID": str(self._agent_domain),
            "T09_NAMESPACE": namespace,
            "T09_INSTRUCTION": self._episode.instruction if self._episode else "",
            REMAPS_VARIABLE: " ".join(self._remappings),
        }
        if self._options.has_policy_images:
            environment[POLICY_IMAGES_VARIABLE] = str(self._options.image_size)
        if "unitree" in extras:
            environment["T09_UNITREE_DOMAIN"] = str(self._options.unitree_domain_id)
        if "map" in extras:
            for name in ("map.yaml", "map.pgm"):  # copies, since their folder holds the seed
                shutil.copyfile(Path(self._options.out, name), folder / name)
            environment["T09_MAP"] = str(folder / "map.yaml")
        if self._options.is_privileged:
            environment[TRUTH_DOMAIN_VARIABLE] = str(self._ros.context.get_domain_id())
        return environment

    def _start_agent(self, folder: Path, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        command = agent_command(self._options, remapping_arguments(self._remappings))
        # Through a pipe, since the name of a log file would show the agent its seed.
        agent = subprocess.Popen(
            [sys.executable, "-P", "-m", "t09_sim.common.run_owned", *command],
            cwd=folder,
            env=environment | owned_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # so it lives to end the agent if our whole group is killed
        )
        output, file = cast(io.BufferedReader, agent.stdout), Path(self._options.out, "agent.log")
        self._agent_log = CappedLog(output, file, self._echo)
        return agent

    def _echo(self, chunk: bytes) -> None:
        if self._echoed_lines < _ECHOED_LINES:
            self._echoed_lines += chunk.count(b"\n") + len(chunk) // 100
            if self._echoed_lines >= _ECHOED_LINES:
                chunk += b"\n[t09: the agent's output is capped here; agent.log has more]\n"
            with suppress(OSError):
                os.write(sys.stdout.fileno(), chunk)

    def _note_command(self, _record: msg.CommandRecord) -> None:
        self._has_had_command = True


def _our_failure(reason: str, cause: str) -> EndEpisode.Request:
    report_fault(cause)
    return EndEpisode.Request(reason=reason, error=cause)


def main(stop: StopRequest) -> None:
    Supervisor(stop).run()


if __name__ == "__main__":
    run_node(main)
