"""The agent that asks a policy server for chunks of setpoints."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from t09_sim.client import Robot
from t09_sim.common.console import say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.geometry import Array
from t09_sim.robot.policy_inputs import policy_inputs
from t09_sim.robot.requests import RejectedError
from t09_sim.servers.connecting import open_link
from t09_sim.servers.link import Inputs, LinkLostError


@dataclass(frozen=True)
class ServedPolicy:
    """Its fields are the options of those names."""

    address: str
    image_size: int
    state: str
    chunk_steps: int

    def run(self, robot: Robot, note_latency: Callable[[float], object]) -> int:
        """Returns the exit status. Raises T09Error if the server never gets to see the episode.

        Once it has, the episode counts: or it could raise its rate by hanging up on hard scenes.
        """
        with closing(open_link(self.address)) as link:
            has_seen, count = False, link.past_steps + 1
            moments = deque([self._look(robot)] * count, count)
            try:
                while _can_move(robot):
                    start = time.perf_counter()
                    link.send(moments, robot.episode.instruction)
                    has_seen = True
                    rows = link.receive()
                    note_latency(time.perf_counter() - start)
                    self._follow(robot, rows[: self.chunk_steps or None], moments)
            except (RejectedError, LinkLostError, InputError) as error:
                cause = f"The policy server's answer is rejected: {error}"
                if isinstance(error, LinkLostError):
                    cause = f"The policy server at {self.address} went away: {error}"
                if not has_seen:
                    raise T09Error(cause[0].lower() + cause[1:]) from error
                say(cause)
                return 1
        robot.finish()
        return 0

    def _follow(self, robot: Robot, rows: Array, moments: deque[Inputs]) -> None:
        """The last steps go one by one, if the server wants to see each."""
        together = max(len(rows) - len(moments), 0) + 1
        for piece in (rows[:together], *rows[together:, None]):
            robot.step(piece)
            if not _can_move(robot):
                return
            moments.append(self._look(robot))

    def _look(self, robot: Robot) -> Inputs:
        images = robot.policy_images(self.image_size)
        return policy_inputs(robot.state, images, self.state)


def _can_move(robot: Robot) -> bool:
    state = robot.state
    is_spent = 0 < state.budget.steps_max <= state.budget.steps_used
    return not (robot.episode.ended or state.fallen or is_spent)
