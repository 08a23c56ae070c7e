"""What an evaluation spends on each episode, besides simulating it."""

import os
import shutil
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from t09_sim.analysis.comparison import Comparison
from t09_sim.benchmark.engine import timed
from t09_sim.common.files import write_json
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.evaluation.plan import PlannedEpisode
from t09_sim.evaluation.store import make_protocol
from t09_sim.evaluation.workers import LocalWorkers
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.report import write_comparison, write_report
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

        jobs = partial(self._run_episode, "direct"), self._run_episode, run_directly
        turns = [[timed(job) for job in jobs] for _ in range(rounds)]
        return {
            "eval_overhead": median(over_ros / alone for _, over_ros, alone in turns),
            "eval_overhead_direct": median(direct / alone for direct, _, alone in turns),
            "eval_episode_s": median(over_ros for _, over_ros, _ in turns),
        }

    def measure_video(self) -> dict[str, float]:
        """And the pages of a large evaluation, beside it."""
        episode = StoredEpisode(self._out)
        length = len(episode.states) / episode.config.task.timing.action_rate
        video = timed(partial(write_video, episode, []))
        few, many = (self._time_pages(count) for count in (60, 600))
        return {
            "video_time_ratio": video / length,
            "pages_tenfold": many / few,
            "pages_of_video": many / video,
        }

    def close(self) -> None:
        self._workers.close()

    def _run_episode(self, interface: str = "ros") -> None:
        self._out = Path(mkdtemp(dir=self._scratch))
        chosen = {"agent": "scripted", "interface": interface, "out": str(self._out)}
        self._workers.run(self._options.model_copy(update=chosen), threading.Event())

    def _time_pages(self, count: int) -> float:
        """`t09 report` and `t09 compare --out`, on so many copies of the episode."""
        out, options = Path(mkdtemp(dir=self._scratch)), self._options
        plan = [PlannedEpisode(f"repeat_{it}/s0_l0", 0, 0, 0.0) for it in range(count)]
        for episode in plan:
            shutil.copytree(self._out, out / episode.folder, copy_function=os.link)
        sample = options.model_copy(update={"agent": "scripted"})
        task = sample.load_task(sample.load_config())
        write_json(out / "evaluation.json", make_protocol(sample, task, plan))

        def write_pages() -> None:
            write_report(StoredRun(out))
            write_comparison(Comparison([out, out]), out / "comparison.html")

        return timed(write_pages)
