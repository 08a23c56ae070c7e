"""The agents' rates in docs/measurements.md, without the time that starting ROS takes."""

import argparse
from collections import Counter
from contextlib import redirect_stderr
from functools import cache, partial
from io import StringIO
from itertools import product
from multiprocessing import Pool

from support.direct_agents import run_agent
from t09_sim.env.options import SimOptions


@cache
def simulation(backend, policy, condition):
    return SimOptions(backend=backend, policy=policy, variation=condition).open_simulation()


def judge(arguments, condition, seed, layout):
    opened = simulation(arguments.backend, arguments.policy, condition)
    with redirect_stderr(StringIO()):
        return run_agent(opened, arguments.agent, seed, layout, arguments.noise)[0].failure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent")
    parser.add_argument("policy")
    parser.add_argument("conditions", nargs="+")
    parser.add_argument("--backend", default="mujoco")
    parser.add_argument("--seeds", type=int, default=20, help="how many, from 0")
    parser.add_argument("--noise", type=float, default=0.005)
    arguments = parser.parse_args()
    episodes = list(product(range(arguments.seeds), range(3)))
    for condition in arguments.conditions:
        with Pool() as pool:
            failures = pool.starmap(partial(judge, arguments, condition), episodes, 1)
        lost = {episode: why for episode, why in zip(episodes, failures, strict=True) if why}
        won = f"{len(episodes) - len(lost)} of {len(episodes)}"
        print(arguments.agent, arguments.policy, condition, won, Counter(lost.values()), list(lost))
