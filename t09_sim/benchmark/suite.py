"""What each built-in task costs, with its solver, as one worker of an evaluation runs it."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from t09_sim.common.console import say
from t09_sim.env.options import SimOptions
from t09_sim.launching.launched_episode import launch_episode
from t09_sim.launching.preparation import prepare_run
from t09_sim.recording.stored_json import read_manifest
from t09_sim.tasks.protocol import DEFAULT_TASK
from t09_sim.tasks.registry import BUILT_IN_TASKS

_SAMPLING = 1.0  # s


def measure_suite(options: SimOptions, scratch: Path) -> dict[str, float]:
    figures = {}
    for task in BUILT_IN_TASKS:
        say(f"Measuring {task}")
        chosen = {"task": task, "agent": "scripted", "out": scratch / task, "prepared_python": ""}
        speed, megabytes = _measure(prepare_run(SimOptions.parse(options.changed() | chosen)))
        figures[f"real_time_factor_{task}"] = speed
        figures[f"speed_ratio_{task}"] = speed / figures[f"real_time_factor_{DEFAULT_TASK}"]
        figures[f"memory_mb_{task}"] = megabytes
    return figures


def _measure(options: SimOptions) -> tuple[float, float]:
    """Simulated seconds for each real one, and the most that all its processes held."""
    peak, sampled_at = 0.0, 0.0

    def sample() -> None:
        nonlocal peak, sampled_at
        if time.monotonic() - sampled_at > _SAMPLING:
            sampled_at = time.monotonic()
            with suppress(psutil.Error):  # one has just ended
                children = psutil.Process().children(recursive=True)
                peak = max(peak, sum(it.memory_info().rss for it in children) / 2**20)

    with launch_episode(options) as episode:
        result = episode.wait(sample)
    simulated = result["steps"] / options.load_config().task.timing.action_rate
    return simulated / read_manifest(Path(options.out))["wall_time"], peak
