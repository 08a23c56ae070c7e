"""`t09 bench`."""

import argparse
import json
import os
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from t09_sim.cli.flags import ENGINE, add_flags, read_flags
from t09_sim.cli.output import print_table
from t09_sim.cli.restart import enter_python
from t09_sim.common.console import reserve_stdout, say
from t09_sim.env.options import SimOptions
from t09_sim.launching.preparation import prepare_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, SimOptions, (*ENGINE, "variation"))
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--suite", action="store_true", help="measure each built-in task instead")
    parser.add_argument("--quick", action="store_true", help="one round, and no long runs")


def run(arguments: argparse.Namespace) -> None:
    options = prepare_run(read_flags(arguments, SimOptions))
    enter_python(options.prepared_python)
    reserve_stdout()
    with TemporaryDirectory(prefix="t09-bench-") as scratch, redirect_stdout(sys.stderr):
        if arguments.suite:
            from t09_sim.benchmark.suite import measure_suite

            figures = measure_suite(options, Path(scratch))
        else:
            figures = _measure(options, Path(scratch), quick=arguments.quick)
    if arguments.json:
        machine = options.model_dump(include={"backend", "renderer", "policy"})
        machine["cores"] = os.cpu_count()
        print(
            json.dumps(
                machine | {name: round(value, 3) for name, value in figures.items()}, indent=2
            )
        )
    else:
        print_table([(name, f"{value:.2f}") for name, value in figures.items()])


def _measure(options: SimOptions, scratch: Path, *, quick: bool) -> dict[str, float]:
    os.environ.setdefault("MUJOCO_GL", "egl")  # the stock renderer reads it when imported
    from t09_sim.benchmark import engine
    from t09_sim.benchmark.evaluation import EvaluationBenchmark
    from t09_sim.benchmark.ros import RosBenchmark

    ros, rounds = RosBenchmark(options, scratch), 1 if quick else 5
    with (
        closing(EvaluationBenchmark(options, scratch)) as evaluation,
        closing(options.open_simulation()) as simulation,
    ):
        say("Recording the workload")
        commands = evaluation.record_commands()
        say("Measuring ROS and an evaluation against one process")
        figures = ros.measure_overhead(simulation, commands, rounds)
        figures |= evaluation.measure_overhead(simulation, commands, rounds)
        say("Measuring control and rendering")
        figures |= engine.measure_control(simulation, commands, rounds)
        figures |= engine.measure_rendering(simulation, commands)
        figures |= engine.measure_fidelity(simulation, commands)
        if options.backend == "mujoco":  # a process holds only one Isaac Lab
            figures |= engine.measure_stepping(simulation, commands)
        if not quick:
            say("Measuring a video")
            figures |= evaluation.measure_video()
    say("Measuring idle nodes and real-time mode")
    figures |= ros.measure_idle() | ros.measure_realtime()
    if not quick:
        say("Measuring ten times the budget, and 2,000 goals")
        figures |= ros.measure_long_episode() | ros.measure_creep()
    return figures
