"""`t09 send`."""

import argparse
import json
from pathlib import Path

from t09_sim.cli.restart import enter_ros
from t09_sim.common.errors import T09Error
from t09_sim.gateways import file_agent
from t09_sim.robot.reports import answer_to_json
from t09_sim.robot.requests import parse_object


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "json", help='such as \'{"kind": "squat", "level": 1}\', or \'{"done": true}\''
    )
    parser.add_argument("--live", type=Path, help="go through this folder of `t09 live`, not ROS")
    parser.add_argument("--brief", action="store_true", help="print a few lines, not all as JSON")
    parser.add_argument("--namespace", help="the simulator's ROS namespace (default: t09)")
    parser.add_argument(
        "--timeout",
        type=float,
        help="seconds to wait for a simulator (default: 30), or for a live folder's answer (600)",
    )


def run(arguments: argparse.Namespace) -> None:
    parse_object(arguments.json)
    if arguments.live:
        try:
            answer = file_agent.send(arguments.live, arguments.json, arguments.timeout or 600)
        except file_agent.StepError as error:
            raise T09Error(str(error)) from error
    else:
        enter_ros()
        from t09_sim.client import Robot

        with Robot(arguments.namespace, timeout=arguments.timeout or 30) as robot:
            answer = answer_to_json(robot.send(arguments.json), robot.state)
    print(file_agent.in_brief(answer) if arguments.brief else json.dumps(answer, indent=2))
