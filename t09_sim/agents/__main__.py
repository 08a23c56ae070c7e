"""Runs a built-in agent against a running simulator: `python -m t09_sim.agents NAME`."""

import argparse
from contextlib import closing
from functools import partial
from pathlib import Path

from t09_sim.client import Robot, Truth
from t09_sim.client.truth import TruthListener
from t09_sim.common.errors import describe_unknown, exit_at_once, report_errors
from t09_sim.robot.policy_inputs import SERVER_SCHEMES, STATES, USUAL_IMAGE_SIZE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="scripted, vision, null, or a policy server's address")
    parser.add_argument("--noise", type=float, default=0.005, help="scripted: of each look, m")
    parser.add_argument("--bias", type=float, default=0.0, help="scripted: of the pickup target, m")
    parser.add_argument("--image-size", type=int, default=USUAL_IMAGE_SIZE, help="server: pixels")
    parser.add_argument("--state", choices=STATES, default="full", help="server: what it is told")
    parser.add_argument("--chunk-steps", type=int, default=0, help="server: how many rows run")
    parser.add_argument("--latency-log", type=Path, help="server: gets each answer's seconds")
    arguments = parser.parse_args()
    name, names = arguments.name, ("scripted", "vision", "null")
    if name not in names and not name.startswith(SERVER_SCHEMES):
        parser.error(describe_unknown("agent", name, names))
    if name == "scripted":
        _run_scripted(arguments.noise, arguments.bias)
        return 0
    with Robot() as robot:
        if name == "null":
            robot.finish()
        elif name == "vision":
            from t09_sim.agents.vision import run_vision

            run_vision(robot)
        else:
            from t09_sim.agents.served import ServedPolicy

            policy = ServedPolicy(
                name, arguments.image_size, arguments.state, arguments.chunk_steps
            )
            return policy.run(robot, partial(_log_latency, arguments.latency_log))
    return 0


def _run_scripted(noise: float, bias: float) -> None:
    from t09_sim.agents.scripted import run_scripted

    # The listener comes first, so that its discovery goes on while the robot is waited for.
    with closing(TruthListener(None, None)) as listener, Robot() as robot:
        episode_id = robot.episode.episode_id

        def read_truth() -> Truth:
            return listener.read(episode_id, robot.state.budget.steps_used)

        run_scripted(robot, listener.setup(episode_id), read_truth, noise, bias)


def _log_latency(log: Path | None, seconds: float) -> None:
    if log:
        with log.open("a") as lines:
            lines.write(f"{seconds:.6f}\n")


if __name__ == "__main__":
    exit_at_once(report_errors(main))  # an episode ends only with its agent
