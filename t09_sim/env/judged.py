"""An episode whose judge is in the same process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from t09_sim.env.episode import Episode
from t09_sim.env.simulation import Simulation
from t09_sim.recording.benchmark_result import RunningTotals
from t09_sim.recording.results import LoggedJudge
from t09_sim.scene.state import EndReason
from t09_sim.tasks.protocol import EpisodeSetup


@contextmanager
def judged_episode(
    simulation: Simulation, setup: EpisodeSetup, out: Path | None
) -> Iterator[tuple[Episode, LoggedJudge]]:
    """The block has to end it. If an exception does, it has no score. Its files are sealed."""
    judge = LoggedJudge(simulation.task, setup, RunningTotals(out) if out else None)
    episode = Episode(simulation, setup, [judge.observe], out)
    judge.control = episode.control
    try:
        episode.begin()
        yield episode, judge
    except Exception as error:
        episode.end(EndReason.SIMULATOR_ERROR, f"the run stopped: {error}")
        raise
    except BaseException:
        episode.end(EndReason.INTERRUPTED, "the run stopped: interrupted")
        raise
    finally:
        episode.close(judge.verdict)
