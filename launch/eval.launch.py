"""Evaluates an agent on seeds x layouts. Each episode has the nodes of sim.launch.py to itself."""

import sys

from launch import Action, LaunchContext, LaunchDescription

from t09_sim.evaluation.plan import EvalOptions
from t09_sim.launching.actions import ProcessGroup, describe_launch


def evaluate(options: EvalOptions, _context: LaunchContext) -> list[Action]:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.changed().items()]
    command = [sys.executable, "-P", "-m", "t09_sim", "eval", *flags]
    return [ProcessGroup().command("evaluation", command)]


def generate_launch_description() -> LaunchDescription:
    return describe_launch(EvalOptions, evaluate)
