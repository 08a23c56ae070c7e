"""`t09 check`."""

import argparse
from contextlib import closing

from t09_sim.cli.flags import ENGINE, add_flags, read_flags
from t09_sim.cli.output import print_table
from t09_sim.cli.restart import enter_python
from t09_sim.episode.episode import Episode, make_setup
from t09_sim.episode.simulation import Simulation
from t09_sim.episode.start_check import check_start
from t09_sim.episode.trials import Trials
from t09_sim.nodes.options import SimOptions
from t09_sim.nodes.preparation import prepare_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, SimOptions, ("seed", *(name for name in ENGINE if name != "policy")))
    parser.add_argument(
        "--policy", help="qualify this walking policy, in place of the seed's start states"
    )


def run(arguments: argparse.Namespace) -> int:
    qualifies = bool(arguments.policy or arguments.policy_path)
    arguments.policy = arguments.policy or "auto"
    options, python = prepare_run(read_flags(arguments, SimOptions))
    enter_python(python)
    with closing(options.open_simulation()) as simulation:
        print(f"{options.backend}, {options.policy}, seed {options.seed}")
        passed = (_qualify_policy if qualifies else _check_starts)(simulation, options.seed)
    print("PASS" if passed else "FAIL")
    return int(not passed)


def _check_starts(simulation: Simulation, seed: int) -> bool:
    passed = True
    for index, layout in enumerate(simulation.config.task.layouts):
        episode = Episode(simulation, make_setup(simulation, seed, index))
        episode.begin()
        print(f"Layout {index} ({layout.name})")
        for text, legal in check_start(episode):
            print(f"  {'ok' if legal else 'FAIL':5}{text}")
            passed &= legal
    return passed


def _qualify_policy(simulation: Simulation, seed: int) -> bool:
    rows, passed = [("Trial", "Commanded", "Achieved", "Error", "Allowed", "")], True
    for trial in Trials(simulation, seed).qualify():
        numbers = (trial.commanded, trial.achieved, trial.error, trial.tolerance)
        commanded, achieved, error, allowed = (f"{number:.3f} {trial.unit}" for number in numbers)
        verdict = "ok" if trial.passed else f"FAIL ({trial.status})".removesuffix(" (ok)")
        rows.append((trial.name, commanded, achieved, error, allowed, verdict))
        passed &= trial.passed
        if simulation.robot.fallen:
            break
    print_table(rows)
    return passed
