"""The interface `direct`: simulator, judge and a built-in agent in one process, as one node."""

import io
import math
import os
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from t09_sim.agents.scripted import run_scripted
from t09_sim.agents.served import ServedPolicy
from t09_sim.agents.vision import run_vision
from t09_sim.client import Robot
from t09_sim.common.capped_log import CappedLog
from t09_sim.common.errors import T09Error
from t09_sim.common.lifetime import StopRequest
from t09_sim.direct.transport import DirectTransport
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.judged import judged_episode
from t09_sim.env.options import SimulatorOptions
from t09_sim.launching.agent_command import server_address
from t09_sim.launching.solver import ShakyRobot, solve
from t09_sim.recording.results import add_latency
from t09_sim.ros.node_context import run_node
from t09_sim.ros.parameters import launched_with
from t09_sim.ros.truth_messages import setup_to_message
from t09_sim.scene.state import EndReason
from t09_sim.tasks.judging import Outcome
from t09_sim.viewers.summary import draw_summary

_CLOCK_PERIOD = 1.0  # s


class _TimeIsUp(BaseException):
    """No `except Exception` in a solver catches it."""


class _Turn:
    """The agent's part of an episode."""

    def __init__(self, options: SimulatorOptions, episode: Episode) -> None:
        self._options, self._episode = options, episode
        self._transport = DirectTransport(episode, self._check_time)
        self.latencies: list[float] = []
        limit = episode.setup.config.task.timing.episode_timeout
        # A policy server's latency must not change a score.
        is_unlimited = options.has_policy_server and not options.episode_timeout
        self._deadline = time.monotonic() + (math.inf if is_unlimited else limit)

    def play(self) -> tuple[str, str]:
        """Why the episode ends, and the error if it gets no score."""
        try:
            with self._watching_the_clock():
                status = self._run_agent()
            return EndReason.AGENT_CRASHED if status else EndReason.AGENT_EXITED, ""
        except _TimeIsUp:
            return EndReason.EPISODE_TIMEOUT, ""
        except (Exception, SystemExit) as error:
            if self._transport.failure:  # which is not the agent's fault
                raise self._transport.failure from None
            if self._options.has_policy_server and isinstance(error, T09Error):
                return EndReason.AGENT_UNAVAILABLE, str(error)
            traceback.print_exc()
            return EndReason.AGENT_CRASHED, ""

    def _run_agent(self) -> int:
        options, robot = self._options, Robot(transport=self._transport)
        if options.has_policy_server:
            settings = options.image_size, options.state, options.chunk_steps
            policy = ServedPolicy(server_address(options.agent), *settings)
            return policy.run(robot, self.latencies.append)
        if options.agent == "null":
            robot.finish()
        elif options.agent == "vision":
            run_vision(robot)
        elif options.task:
            solve(ShakyRobot(options.noise, transport=self._transport), options.task)
        else:
            setup = setup_to_message(self._episode.setup, 0)
            run_scripted(robot, setup, robot.truth, options.noise, options.bias)
        return 0

    @contextmanager
    def _watching_the_clock(self) -> Iterator[None]:
        """For an agent that sends nothing. A command is never cut short."""
        signal.signal(signal.SIGALRM, self._on_alarm)
        signal.setitimer(signal.ITIMER_REAL, _CLOCK_PERIOD, _CLOCK_PERIOD)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _on_alarm(self, _signal: int, _frame: object) -> None:
        if not self._transport.is_busy:
            self._check_time()

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _TimeIsUp


@contextmanager
def _printing_into(file: Path) -> Iterator[None]:
    reading, writing = os.pipe()
    log = CappedLog(io.BufferedReader(io.FileIO(reading)), file)
    try:
        with os.fdopen(writing, "w") as pipe, redirect_stdout(pipe), redirect_stderr(pipe):
            yield
    finally:
        log.finish()


def main(_stop: StopRequest) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # also while a server is being waited for
        signal.signal(number, signal.default_int_handler)
    options = SimulatorOptions.parse(launched_with(sys.argv) or {})
    out = Path(options.out)
    with closing(options.open_simulation()) as simulation:
        setup = make_setup(simulation, options.seed, options.layout, **options.describe_agent())
        with judged_episode(simulation, setup, out) as (episode, judge):
            turn = _Turn(options, episode)
            with _printing_into(out / "agent.log"):
                ending = turn.play()
            episode.end(*ending)
        if turn.latencies:
            add_latency(out, turn.latencies)
        draw_summary(episode, judge.verdict)
    if judge.verdict.outcome == Outcome.ERROR:
        raise T09Error(f"the episode has no score: {judge.verdict.detail}")


if __name__ == "__main__":
    run_node(main)
