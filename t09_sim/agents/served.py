"""The agent that asks a policy server for chunks of setpoints."""

import time
from pathlib import Path

from t09_sim.client import Robot
from t09_sim.common.array_messages import pack
from t09_sim.common.console import say
from t09_sim.common.errors import T09Error
from t09_sim.robot.policy_inputs import policy_inputs
from t09_sim.robot.policy_server import ANSWER_TIME, LINK_ERRORS, connect_to_server, read_actions
from t09_sim.robot.requests import RejectedError


def run_served_policy(
    address: str, image_size: int, chunk_steps: int, latency_log: Path | None
) -> int:
    """Returns the exit status. Raises T09Error if the server never gets to see the episode.

    Once it has, the episode counts: or a server could raise its rate by hanging up on hard scenes.
    """
    with connect_to_server(address) as server, Robot() as robot:
        has_seen = False
        try:
            while not robot.episode.ended and _can_move(robot):
                request = _make_request(robot, image_size)
                start = time.perf_counter()
                server.send(request)
                has_seen = True
                answer = server.recv(ANSWER_TIME)
                _log_latency(latency_log, time.perf_counter() - start)
                robot.step(read_actions(answer)[: chunk_steps or None])
        except RejectedError as error:
            say(f"The policy server's answer is rejected: {error}")
            return 1
        except LINK_ERRORS as error:
            if not has_seen:
                raise T09Error(f"the policy server at {address} went away: {error}") from error
            say(f"The policy server at {address} went away: {error}")
            return 1
        robot.finish()
    return 0


def _make_request(robot: Robot, image_size: int) -> bytes:
    seen = robot.observe()
    images = {name: view.image for name, view in seen.cameras.items()}
    inputs = policy_inputs(seen.state, images, image_size)
    return pack(inputs | {"prompt": robot.episode.instruction})


def _log_latency(log: Path | None, seconds: float) -> None:
    if log:
        with log.open("a") as lines:
            lines.write(f"{seconds:.6f}\n")


def _can_move(robot: Robot) -> bool:
    state = robot.state
    return not state.fallen and not 0 < state.budget.steps_max <= state.budget.steps_used
