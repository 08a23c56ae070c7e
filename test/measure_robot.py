"""The robot's figures in docs/measurements.md: ./t09 exec python test/measure_robot.py"""

from collections import Counter
from functools import cache
from multiprocessing import Pool

from support.random_commands import run_sequence
from t09_sim.episode.trials import Trials
from t09_sim.nodes.options import SimOptions

simulation = cache(SimOptions(policy="holosoma").open_simulation)


def sample(seed):
    return list(Trials(simulation(), seed).sample(seed))


def sequence(seed):
    return run_sequence(simulation(), seed)


if __name__ == "__main__":
    with Pool() as pool:
        trials = [trial for each in pool.map(sample, range(40)) for trial in each]
        for kind in ("walk", "turn", "move", "stand"):
            chosen = [trial for trial in trials if trial.name.startswith(kind)]
            worst = max(chosen, key=lambda trial: trial.error / trial.tolerance)
            print(
                f"{kind}: {sum(trial.passed for trial in chosen)} of {len(chosen)} passed; "
                f"the worst was {worst.error:.4f} {worst.unit} off, of {worst.tolerance:.4f}"
            )
        records, falls, depths = zip(*pool.map(sequence, range(100), 1), strict=True)
    statuses = Counter(record.feedback.status for each in records for record in each)
    print(f"{sum(falls)} falls in {len(falls)} sequences: {dict(statuses)}")
    print(f"deepest arms in the body: {[round(each, 4) for each in sorted(depths)[-5:]]} m")
