"""The solvers' rates in docs/measurements.md, without the time that starting ROS takes."""

import argparse
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from multiprocessing import Pool
from statistics import median

import numpy as np

from support.open_loop import play_open_loop
from support.solving import open_task, run_solver
from t09_sim.evaluation.plan import parse_numbers
from t09_sim.tasks.registry import BUILT_IN_TASKS


def judge(arguments, task, seed):
    """The verdict, the steps, the commands, and whether the setpoints won too."""
    simulation, rows = open_task(task, arguments.policy, arguments.variation, arguments.backend), []
    with redirect_stderr(StringIO()):
        verdict, episode = run_solver(simulation, seed, arguments.layout, keep_setpoint=rows.append)
    repeats = False
    if arguments.open_loop and verdict.success:
        options = {"task": task, "policy": arguments.policy, "variation": arguments.variation}
        info, _ = play_open_loop(np.float32(rows), seed, arguments.layout, **options)
        repeats = info["is_success"]
    return verdict, episode.spent.steps, episode.spent.commands, repeats


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("tasks", nargs="*", default=BUILT_IN_TASKS[1:])
    parser.add_argument("--backend", default="mujoco")
    parser.add_argument("--seeds", default="0-19")
    parser.add_argument("--layout", type=int, default=0)
    parser.add_argument("--variation", default="")
    parser.add_argument("--open-loop", action="store_true", help="also play the wins' setpoints")
    arguments = parser.parse_args()
    seeds = parse_numbers(arguments.seeds, "seeds")
    # A process holds only one Isaac Lab.
    with Pool(maxtasksperchild=None if arguments.backend == "mujoco" else 1) as pool:
        jobs = {
            it: pool.map_async(partial(judge, arguments, it), seeds, 1) for it in arguments.tasks
        }
        for task, job in jobs.items():
            verdicts, steps, commands, repeats = zip(*job.get(), strict=True)
            lost = {
                seed: it.failure for seed, it in zip(seeds, verdicts, strict=True) if it.failure
            }
            won = len(seeds) - len(lost)
            repeated = f", open loop {sum(repeats)} of {won}" if arguments.open_loop else ""
            costs = f"{median(steps):.0f} steps, {median(commands):.0f} commands"
            print(f"{task}: {won} of {len(seeds)}{repeated}; {costs}; {lost}", flush=True)
