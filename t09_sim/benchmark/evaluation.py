"""What an evaluation spends on each episode, besides simulating it."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from t09_sim.benchmark.engine import timed
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.evaluation.workers import LocalWorkers
from t09_sim.recording.folder import StoredEpisode
from t09_sim.viewers.video import write_video


class EvaluationBenchmark:
    """One worker of `t09 eval`, which runs the scripted agent on seed 0 again and again."""

    def __init__(self, options: SimOptions, scratch: Path) -> None:
        self._options, self._scratch = options, scratch
        self._workers = LocalWorkers(video=False)

    def record_commands(self) -> list[str]:
        """The workload of all figures. This first episode also warms the worker up."""
        self._run_episode()
        return [record.command_json for record in StoredEpisode(self._out).commands]

    def measure_overhead(
        self, simulation: Simulation, commands: Sequence[str], rounds: int
    ) -> dict[str, float]:
        def run_directly() -> None:
            setup, out = make_setup(simulation, 0, 0), Path(mkdtemp(dir=self._scratch))
            run_commands(simulation, setup, map(ListedCommand, commands), out)

        turns = [(timed(self._run_episode), timed(run_directly)) for _ in range(rounds)]
        return {
            "eval_overhead": median(evaluated / direct for evaluated, direct in turns),
            "eval_episode_s": median(evaluated for evaluated, _ in turns),
        }

    def measure_video(self) -> dict[str, float]:
        episode = StoredEpisode(self._out)
        length = len(episode.states) / episode.config.task.timing.action_rate
        return {"video_time_ratio": timed(partial(write_video, episode, [])) / length}

    def close(self) -> None:
        self._workers.close()

    def _run_episode(self) -> None:
        self._out = Path(mkdtemp(dir=self._scratch))
        options = self._options.model_copy(update={"agent": "scripted", "out": str(self._out)})
        self._workers.run(options, threading.Event())
