"""Runs a built-in agent against a running simulator: `python -m t09_sim.agents NAME`."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from t09_sim.agents.mission import Mission
from t09_sim.agents.scripted import TruthSenses
from t09_sim.client import Pose, Robot
from t09_sim.client.truth import TruthListener
from t09_sim.common.errors import describe_unknown, report_errors
from t09_sim.robot.policy_inputs import USUAL_IMAGE_SIZE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="scripted, vision, null, or a policy server: ws://HOST:PORT")
    parser.add_argument("--noise", type=float, default=0.005, help="scripted: of each look, m")
    parser.add_argument("--bias", type=float, default=0.0, help="scripted: of the pickup target, m")
    parser.add_argument("--image-size", type=int, default=USUAL_IMAGE_SIZE, help="server: pixels")
    parser.add_argument("--chunk-steps", type=int, default=0, help="server: how many rows run")
    parser.add_argument("--latency-log", type=Path, help="server: gets each answer's seconds")
    arguments = parser.parse_args()
    if arguments.name.startswith(("ws://", "wss://")):
        from t09_sim.agents.served import run_served_policy

        sizes = arguments.image_size, arguments.chunk_steps
        return run_served_policy(arguments.name, *sizes, arguments.latency_log)
    names = ("scripted", "vision", "null")
    if arguments.name not in names:
        parser.error(describe_unknown("agent", arguments.name, names))
    with Robot() as robot:
        if arguments.name == "null":
            robot.finish()
        elif arguments.name == "vision":
            from t09_sim.agents.vision import CameraSenses

            Mission(robot, CameraSenses(robot)).run()
        else:
            _run_scripted(robot, arguments.noise, arguments.bias)
    return 0


def _run_scripted(robot: Robot, noise: float, bias: float) -> None:
    episode_id = robot.episode.episode_id
    with closing(TruthListener(None, None)) as listener:

        def object_pose() -> Pose:
            truth = listener.read(episode_id, robot.state.budget.steps_used)
            return truth.state.objects[truth.scene.subject].pose

        Mission(robot, TruthSenses(listener.setup(episode_id), object_pose, noise, bias)).run()


if __name__ == "__main__":
    sys.exit(report_errors(main))
