"""Runs a built-in agent against a running simulator: `python -m t09_sim.agents NAME`."""

import argparse
import os
import sys
from contextlib import closing

from t09_sim.agents.mission import Mission
from t09_sim.client import Robot
from t09_sim.common.errors import report_errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=("scripted", "vision", "null"))
    parser.add_argument("--noise", type=float, default=0.005, help="scripted: of each look, m")
    parser.add_argument("--bias", type=float, default=0.0, help="scripted: of the pickup target, m")
    arguments = parser.parse_args()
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


if __name__ == "__main__":
    sys.exit(report_errors(main))
