"""One episode in this process, with its judge."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from t09_sim.client import Robot
from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.direct.transport import DirectTransport
from t09_sim.env.episode import make_setup
from t09_sim.env.judged import judged_episode
from t09_sim.env.options import SimOptions
from t09_sim.recording.folder import prepare_output
from t09_sim.recording.results import LoggedJudge
from t09_sim.scene.state import EndReason
from t09_sim.tasks.judging import Verdict

_OPTIONS = (
    *("seed", "layout", "task", "variation", "config", "scale", "depth", "end_on_success"),
    *("all_commands", "odometry", "disturb"),
    *("backend", "device", "renderer", "policy", "policy_path", "privileged", "label", "out"),
)


@dataclass(frozen=True)
class DirectRun:
    """The robot, and the verdict so far. It is final once the episode has ended."""

    robot: Robot
    _judge: LoggedJudge

    @property
    def verdict(self) -> Verdict:
        return self._judge.verdict


@contextmanager
def simulate(**options: object) -> Iterator[DirectRun]:
    """The options are named as the flags are. The episode ends with the block, if not before."""
    unknown = options.keys() - set(_OPTIONS)
    if unknown:
        raise InputError(describe_unknown("option", min(unknown), _OPTIONS))
    chosen = SimOptions.parse(options)
    out = Path(chosen.out) if chosen.out else None
    with closing(chosen.open_simulation()) as simulation:
        simulation.task.check_episode(chosen.seed, chosen.layout)
        if out:
            prepare_output(out)
        setup = make_setup(
            simulation,
            chosen.seed,
            chosen.layout,
            agent=chosen.label or "direct",
            privileged=chosen.privileged,
            end_on_success=chosen.ends_on_success,
        )
        with judged_episode(simulation, setup, out) as (episode, judge):
            try:
                yield DirectRun(Robot(transport=DirectTransport(episode)), judge)
            except Exception:
                episode.end(EndReason.AGENT_CRASHED)
                raise
            episode.end(EndReason.AGENT_EXITED)
