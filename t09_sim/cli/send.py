"""`t09 send`."""

import argparse
import json
from dataclasses import asdict

from t09_sim.cli.restart import enter_ros
from t09_sim.robot.commands import parse_object


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "json", help='such as \'{"kind": "squat", "level": 1}\', or \'{"done": true}\''
    )
    parser.add_argument("--namespace", help="the simulator's (default: t09)")
    parser.add_argument(
        "--timeout", type=float, default=30, help="s to wait for a simulator (default: 30)"
    )


def run(arguments: argparse.Namespace) -> None:
    parse_object(arguments.json)
    enter_ros()
    from t09_sim.client import Robot

    with Robot(arguments.namespace, timeout=arguments.timeout) as robot:
        feedback = robot.send(arguments.json)
        print(json.dumps({**asdict(feedback), "state": robot.state.to_json()}, indent=2))
