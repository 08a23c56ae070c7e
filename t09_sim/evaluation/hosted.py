"""An episode for an agent that someone else starts: it comes through files, or through MCP."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from t09_msgs.srv import EndEpisode

from t09_sim.client import Robot, SimulatorUnavailableError
from t09_sim.client.connection import Connection
from t09_sim.env.options import SimOptions
from t09_sim.launching.launched_episode import RunningEpisode, launch_episode
from t09_sim.scene.state import EndReason

_ATTEMPT_TIME = 5.0
_END_WAIT = 30.0


@contextmanager
def hosted_episode(options: SimOptions) -> Iterator[RunningEpisode]:
    """If the block ends before the episode has, that is judged where it stands."""
    with launch_episode(options) as episode:
        yield episode
        with closing(
            Connection("host", options.namespace, episode.options.truth_domain_id)
        ) as truth:
            end = truth.node.create_client(EndEpisode, "truth/end")

            def is_over() -> bool:
                return (episode.out / "summary.png").exists() or not episode.is_running

            truth.wait(lambda: is_over() or end.service_is_ready())
            end.call_async(EndEpisode.Request(reason=EndReason.AGENT_EXITED))
            truth.wait(is_over, _END_WAIT)
        episode.stop()
        episode.wait()


def connect(episode: RunningEpisode) -> Robot:
    """Waits for as long as the simulator needs to start, and no longer than it lives."""
    while episode.is_running:
        with suppress(SimulatorUnavailableError):
            robot = Robot(
                episode.options.namespace, domain_id=episode.domain, timeout=_ATTEMPT_TIME
            )
            robot.timeout = 60.0
            return robot
    raise episode.failure()
