"""`t09 check`."""

import argparse
from contextlib import closing

from t09_sim.cli.flags import ENGINE, add_flags, read_flags
from t09_sim.cli.output import print_table
from t09_sim.cli.restart import enter_python
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.env.trials import Trials
from t09_sim.launching.preparation import prepare_run
from t09_sim.tasks.registry import built_in_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(
        parser, SimOptions, ("seed", "variation", *(name for name in ENGINE if name != "policy"))
    )
    parser.add_argument("--policy", help="test this walking policy, and not how the seed starts")


def run(arguments: argparse.Namespace) -> int:
    qualifies = bool(arguments.policy or arguments.policy_path)
    arguments.policy = arguments.policy or "auto"
    options = prepare_run(read_flags(arguments, SimOptions))
    enter_python(options.prepared_python)
    with closing(options.open_simulation()) as simulation:
        print(f"{options.backend}, {options.policy}, seed {options.seed}")
        passed = (_qualify_policy if qualifies else _check_starts)(simulation, options.seed)
    print("PASS" if passed else "FAIL")
    return int(not passed)


def _check_starts(simulation: Simulation, seed: int) -> bool:
    passed, check_start = True, built_in_task(simulation.task.name).check_start
    assert check_start
    for index, layout in enumerate(simulation.task.layouts):
        episode = Episode(simulation, make_setup(simulation, seed, index))
        episode.begin()
        print(f"Layout {index} ({layout})")
        head = simulation.cameras[0]
        view = head, episode.camera_poses()[head.name], simulation.render()[head.name]
        for text, legal in check_start(episode.setup, episode.scene_state, *view):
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
