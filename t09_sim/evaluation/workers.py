"""Where an attempt runs: on this machine, or on a Ray cluster."""

import io
import os
import tarfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from packaging.version import Version

import t09_sim
from t09_sim.common.capacity import usable_cores, usable_memory
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.leases import leased_domain
from t09_sim.control.policies.catalog import WALKERS, policy_file
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import BUILT_IN
from t09_sim.launching.launched_episode import ColdLauncher, launch_episode, render_video
from t09_sim.launching.preparation import prepare_machine
from t09_sim.launching.warm_launcher import WarmLauncher
from t09_sim.provision.environments import has_nvidia_gpu
from t09_sim.provision.shared_memory import free_segments
from t09_sim.tasks.judging import Outcome

_FILE_OPTIONS = ("config", "policy_path")
_TASK_FOLDER = "task"
_OLDEST_RAY = "2.61"  # before it, a cluster asks for no token unless it is told to
_MEMORY_OF_AN_EPISODE, _MOST_AT_A_TIME = 2 * 10**9, 32  # each takes two of 82 ROS domains
_PARTICIPANTS = 7  # of DDS, in an episode


class Workers(Protocol):
    """Runs episodes, up to `capacity` at a time."""

    capacity: int

    def run(self, options: SimOptions, stop: threading.Event) -> None:
        """Fill `options.out`. Raises T09Error if that gave no result. Called from many threads."""

    def close(self) -> None: ...


class LocalWorkers:
    """Launches each episode on this machine. Its processes hold `locks` until they end."""

    def __init__(
        self, *, video: bool, locks: Sequence[int] = (), capacity: int = 1, cores: int = 0
    ) -> None:
        """Videos share `cores`, or by default all."""
        self._video, self._locks, self.capacity = video, locks, capacity
        self._cores = cores or usable_cores()
        self._launchers: dict[int, ColdLauncher] = {}  # by thread

    def run(self, options: SimOptions, stop: threading.Event) -> None:
        def check_stop() -> None:
            if stop.is_set():
                raise T09Error("the evaluation was stopped")

        # Isaac Lab opens a GPU as it is imported, and that does not survive a fork.
        opens_gpu = options.backend != "mujoco" and has_nvidia_gpu()
        kind = ColdLauncher if opens_gpu or options.rviz else WarmLauncher
        launcher = self._launchers.setdefault(threading.get_ident(), kind(self._locks))
        with ExitStack() as stack:
            if options.unitree:
                domain = stack.enter_context(leased_domain())
                options = options.model_copy(update={"unitree_domain_id": domain})
            episode = stack.enter_context(launch_episode(options, launcher=launcher))
            result = episode.wait(check_stop)
        if self._video and result["outcome"] == Outcome.JUDGED:
            share = max(1, self._cores // len(self._launchers))
            render_video(episode.out, check_stop, quiet=True, cores=share)

    def close(self) -> None:
        for launcher in self._launchers.values():
            launcher.close()


def usual_capacity(options: SimOptions) -> int:
    """One episode for each core, as far as memory goes.

    Only for our own agents: copies of another might share a port, a file or a quota, and fail.
    """
    is_single = options.truth_domain_id >= 0 or options.rviz or options.view
    if options.agent not in BUILT_IN or is_single or options.on_gpu or options.mode == "realtime":
        return 1
    fitting = usable_memory() // _MEMORY_OF_AN_EPISODE, free_segments() // _PARTICIPANTS
    return max(1, min(usable_cores(), *fitting, _MOST_AT_A_TIME))


class RayWorkers:
    """Launches episodes on nodes that have this package and the agent; files travel along."""

    def __init__(
        self, address: str, gpus: float, task_files: Mapping[str, Path], *, video: bool
    ) -> None:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        os.environ.setdefault("RAY_AUTH_MODE", "token")
        try:
            import ray
        except ImportError:
            raise T09Error(
                "--ray needs Ray: run `./t09 --prepare dev` in a checkout, or install the "
                "`ray` extra"
            ) from None
        if Version(ray.__version__) < Version(_OLDEST_RAY):
            raise T09Error(
                f"--ray needs Ray {_OLDEST_RAY} or later, whose clusters ask for a token; this is "
                f"{ray.__version__}"
            )
        self._ray, self._video, self._task_files = ray, video, task_files
        try:
            self._connect(address)
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise T09Error(
                f"cannot reach a Ray cluster at {address}: {str(error).rstrip('.')}. From a "
                "machine that is not one of its nodes, give the head as ray://HOST:10001."
            ) from error
        resources = ray.cluster_resources()
        self.capacity = int(
            min(resources.get("CPU", 0), resources.get("GPU", 0) / gpus if gpus else 1e9)
        )
        if self.capacity < 1:
            ray.shutdown()
            raise InputError(f"the cluster at {address} has no room for 1 CPU and {gpus:g} GPUs")
        # Retries are ours to count; one call for each process keeps episodes apart.
        self._task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=0, max_calls=1)(
            _run_remotely
        )

    def _connect(self, address: str, attempts: int = 4) -> None:
        try:
            self._ray.init(address, log_to_driver=False, logging_level="ERROR")
        except (
            ConnectionAbortedError
        ):  # behind ray://, a race now and then kills a new client's server
            if attempts == 1:
                raise
            self._ray.shutdown()
            self._connect(address, attempts - 1)

    def run(self, options: SimOptions, stop: threading.Event) -> None:
        paths = {
            name: Path(getattr(options, name)) for name in _FILE_OPTIONS if getattr(options, name)
        }
        files = {name: path.read_bytes() for name, path in paths.items()}
        files |= {
            f"{_TASK_FOLDER}/{name}": it.read_bytes() for name, it in self._task_files.items()
        }
        if not options.policy_path:
            asset = WALKERS[options.policy].weights.asset
            files[f"{asset.name}/{asset.key_file}"] = policy_file(options.policy).read_bytes()
        task = self._task.remote(t09_sim.__version__, options.changed(), files, self._video)
        while not self._ray.wait([task], timeout=0.5)[0]:
            if stop.is_set():
                self._ray.cancel(task, force=True)
                raise T09Error("the evaluation was stopped")
        try:
            archive, failure = self._ray.get(task)
        except self._ray.exceptions.RayError as error:
            raise T09Error(
                f"the Ray worker failed: {str(error).strip().splitlines()[-1]}"
            ) from error
        out = Path(options.out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".arriving-") as scratch:
            with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
                tar.extractall(scratch, filter="data")
            Path(scratch, "episode").rename(out)
        if failure:
            raise failure

    def close(self) -> None:
        self._ray.shutdown()


def _run_remotely(
    version: str, options: dict[str, Any], files: dict[str, bytes], video: bool
) -> tuple[bytes, T09Error | None]:
    if version != t09_sim.__version__:
        raise T09Error(f"this node has t09_sim {t09_sim.__version__}, not {version}")
    with TemporaryDirectory(prefix="t09-ray-") as scratch:
        out, failure = Path(scratch, "episode"), None
        for name, content in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        # This process serves one task, so its environment is ours to change.
        os.environ["T09_ASSETS"] = os.pathsep.join([scratch, os.environ.get("T09_ASSETS", "")])
        sent = {name: str(Path(scratch, name)) for name in _FILE_OPTIONS if name in files}
        if options.get("task", "").startswith("/"):  # a module is installed on each node
            sent["task"] = str(Path(scratch, _TASK_FOLDER, Path(options["task"]).name))
        local = options | sent | {"out": str(out), "prepared_python": ""}
        try:
            out.mkdir()
            with closing(LocalWorkers(video=video, cores=1)) as workers:
                workers.run(prepare_machine(SimOptions.parse(local)), threading.Event())
        except T09Error as error:
            failure = error
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(out, arcname=out.name)
        return archive.getvalue(), failure
