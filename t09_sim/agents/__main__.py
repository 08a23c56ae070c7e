"""Runs a built-in agent against a running simulator: `python -m t09_sim.agents NAME`."""

import argparse
import os
import sys
from contextlib import closing
from pathlib import Path

from t09_sim.agents.mission import Mission
from t09_sim.client import Robot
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
    if arguments.name not in (names := ("scripted", "vision", "null")):
        parser.error(describe_unknown("agent", arguments.name, names))
    with Robot() as robot:
        if arguments.name == "null":
            robot.finish()
        elif arguments.name == "vision":
            from t09_sim.agents.vision import CameraSenses

            Mission(robot, CameraSenses(robot)).run()
        else:
            from t09_sim.agents.scripted import GroundTruth, TruthSenses
            from t09_sim.client.connection import Connection

            domain = os.environ.get("T09_TRUTH_DOMAIN_ID")
            with closing(Connection("scripted", None, int(domain) if domain else None)) as link:
                truth, errors = GroundTruth(link, robot), (arguments.noise, arguments.bias)
                Mission(robot, TruthSenses(truth.setup, truth.object_pose, *errors)).run()
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
