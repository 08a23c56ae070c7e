"""The robot's figures in docs/measurements.md: ./t09 exec python test/measure_robot.py POLICY"""

import sys
from collections import Counter
from functools import cache
from multiprocessing import Pool

import numpy as np

from support.cornering import run_cornered
from support.random_commands import run_sequence
from t09_sim.env.options import SimOptions
from t09_sim.env.trials import Trials

simulation = cache(SimOptions(policy=sys.argv[1]).open_simulation)


def sample(seed):
    return list(Trials(simulation(), seed).sample(seed))


def in_the_open(seed):
    return run_sequence(simulation(), seed)


def cornered(seed):
    return run_cornered(simulation(), seed)


def print_accuracy(trials):
    kinds = {"short walk": [], "walk": [], "turn": [], "move": [], "stand": []}
    for trial in trials:
        kind = trial.name.split()[0]
        kinds["short walk" if kind == "walk" and trial.commanded < 0.2 else kind].append(trial)
    for kind, chosen in kinds.items():
        worst = max(chosen, key=lambda trial: trial.error / trial.tolerance)
        print(
            f"{kind}: {sum(trial.passed for trial in chosen)} of {len(chosen)} passed; "
            f"the worst was {worst.error:.4f} {worst.unit} off, of {worst.tolerance:.4f}"
        )


def print_outcomes(place, outcomes):
    statuses = Counter(record.feedback.status for each in outcomes for record in each.records)
    stuck = [seed for seed, each in enumerate(outcomes) if not (each.stood_up and each.walked_off)]
    print(
        f"{len(outcomes)} sequences {place}, {sum(each.held_ball for each in outcomes)} with the "
        f"ball: {sum(each.fallen for each in outcomes)} falls; stuck: {stuck}; {dict(statuses)}"
    )


if __name__ == "__main__":
    with Pool() as pool:
        print_accuracy([trial for each in pool.map(sample, range(40)) for trial in each])
        outcomes, depths = zip(*pool.map(in_the_open, range(50), 1), strict=True)
        print_outcomes("in the open", outcomes)
        print(f"deepest arms in the body: {np.sort(depths)[-5:].round(4)} m")
        print_outcomes("against wall or table", pool.map(cornered, range(50), 1))
