"""Evaluates an agent on seeds x layouts. Each episode is a sim.launch.py of its own."""

import sys

from launch import Action, LaunchDescription
from launch.actions import ExecuteProcess

from t09_sim.common.lifetime import owned_environment
from t09_sim.evaluation.plan import EvalOptions
from t09_sim.nodes.launching import TIME_TO_WRITE, describe_launch


def evaluate(options: EvalOptions) -> list[Action]:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.changed().items()]
    return [
        ExecuteProcess(
            cmd=[sys.executable, "-P", "-m", "t09_sim", "eval", *flags],
            name="eval",
            additional_env=owned_environment(),
            output="screen",
            sigterm_timeout=TIME_TO_WRITE,
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return describe_launch(EvalOptions, evaluate)
