"""One episode through `sim.launch.py`, from outside."""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from t09_sim.common.capped_log import CappedLog
from t09_sim.common.console import say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.faults import Fault, FaultLog, describe_exit
from t09_sim.common.files import read_json
from t09_sim.common.leases import leased_domain, try_lease
from t09_sim.common.lifetime import owned_environment
from t09_sim.env.options import SimOptions
from t09_sim.provision.variables import check_run_variables, describe_suspects
from t09_sim.recording.folder import prepare_output

_NODES = ("t09_sim.ros.", "t09_sim.launching.", "t09_sim.evaluation.")
_POLL_TIME = 0.05
_TIME_TO_STOP = 30.0
_START_AND_END_TIME = 900.0  # s on top of the agent's own limit, before the launch counts as hung


class ColdLauncher:
    """Runs `sim.launch.py` in a new process, which holds the file descriptors in `keep_open`."""

    def __init__(self, keep_open: Sequence[int] = ()) -> None:
        self._keep_open = keep_open

    @property
    def pid(self) -> int:
        return self._process.pid

    def start(self, options: SimOptions, environment: Mapping[str, str], log: int) -> None:
        arguments = [f"{name}:={value}" for name, value in options.changed().items()]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "t09_sim", "launch", "sim", *arguments],
            env={**os.environ, **owned_environment(), **environment},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            pass_fds=self._keep_open,
        )

    def poll(self, timeout: float = 0.0) -> int | None:
        """The launch's exit status, or None if it still runs after `timeout` seconds."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self._process.returncode

    def stop(self) -> None:
        """Afterwards, none of the episode's nodes is left."""
        self._process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_TIME_TO_STOP)
        with suppress(ProcessLookupError):  # the launcher leads a process group of its own
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def close(self) -> None:
        """It keeps nothing between episodes."""


class RunningEpisode:
    """The nodes of one episode, and their log."""

    def __init__(
        self, launcher: ColdLauncher, options: SimOptions, domain: int, faults: FaultLog, logs: str
    ) -> None:
        self._launcher, self.options, self.domain = launcher, options, domain
        self.out, self._faults = Path(options.out), faults
        environment = faults.environment | {"ROS_DOMAIN_ID": str(domain), "ROS_LOG_DIR": logs}
        reading, writing = os.pipe()
        self._log = CappedLog(os.fdopen(reading, "rb"), self.out / "launch.log")
        with os.fdopen(writing, "wb"):
            launcher.start(options, environment, writing)

    @property
    def is_running(self) -> bool:
        return self._launcher.poll() is None

    def processes(self) -> dict[str, psutil.Process]:
        """The launcher and the nodes, by name."""
        launcher = psutil.Process(self._launcher.pid)
        return {"launcher": launcher} | {
            word.rpartition(".")[2]: node
            for node in launcher.children()
            for word in node.cmdline()[:4]
            if word.startswith(_NODES)
        }

    def wait(self, on_poll: Callable[[], None] = lambda: None) -> dict[str, Any]:
        """The episode's result. Raises T09Error if the launch ended without one."""
        limit = self.options.load_config().task.timing.episode_timeout
        limit = math.inf if self.options.has_policy_server else limit
        deadline = time.monotonic() + limit + _START_AND_END_TIME
        while self._launcher.poll(_POLL_TIME) is None and time.monotonic() < deadline:
            on_poll()
        self.stop()
        if (self.out / "result.json").exists():
            return read_json(self.out / "result.json")
        raise self.failure()

    def failure(self) -> T09Error:
        """Why the launch has ended without a result."""
        fault = self._faults.first() or Fault(describe_exit("launch", self._launcher.poll() or 0))
        if fault.status == InputError.exit_status:
            return InputError(fault.message)
        return T09Error(f"{fault.message} (see {self.out / 'launch.log'}){describe_suspects()}")

    def stop(self) -> None:
        self._launcher.stop()
        self._log.finish()


@contextmanager
def launch_episode(
    options: SimOptions, domain: int | None = None, launcher: ColdLauncher | None = None
) -> Iterator[RunningEpisode]:
    """Start a launch whose ground truth has a domain of its own, as has its agent unless given."""
    out = Path(options.out)
    check_run_variables(splits_domains=True)
    prepare_output(out)
    with ExitStack() as stack:
        fixed = options.truth_domain_id
        if fixed >= 0:
            if fixed == domain or not (lease := try_lease(f"domain {fixed}")):
                raise InputError(f"ROS domain {fixed} is in use; choose another truth_domain_id")
            stack.enter_context(lease)
        domain = stack.enter_context(leased_domain()) if domain is None else domain
        if options.truth_domain_id < 0:
            options = options.model_copy(
                update={"truth_domain_id": stack.enter_context(leased_domain())}
            )
        scratch = stack.enter_context(
            TemporaryDirectory(prefix="t09-launch-", ignore_cleanup_errors=True)
        )
        faults = stack.enter_context(closing(FaultLog()))
        episode = RunningEpisode(launcher or ColdLauncher(), options, domain, faults, scratch)
        stack.callback(episode.stop)
        yield episode


def render_video(
    out: Path, on_poll: Callable[[], None] = lambda: None, *, quiet: bool = False, cores: int = 0
) -> None:
    """In a process of its own, which ends if `on_poll` raises."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "t09_sim", "video", str(out), f"--cores={cores}"],
        env={**os.environ, **owned_environment()},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if quiet else None,
    ) as process:
        try:
            while process.poll() is None:
                on_poll()
                time.sleep(_POLL_TIME)
        finally:
            process.terminate()
    if process.returncode:
        say(f"No video was made. The episode is kept; try `t09 video {out}`.")
