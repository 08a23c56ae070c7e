"""The agents' rates in docs/measurements.md, without the time that starting ROS takes.

./t09 exec python test/measure_agents.py AGENT POLICY CONDITION [CONDITION ...]
"""

import sys
from collections import Counter
from contextlib import redirect_stderr
from functools import cache
from io import StringIO
from itertools import product
from multiprocessing import Pool

from support.direct_agents import run_agent
from t09_sim.env.options import SimOptions

agent, policy, *conditions = sys.argv[1:]


@cache
def simulation(condition):
    return SimOptions(policy=policy, variation=condition).open_simulation()


def judge(condition, seed, layout):
    with redirect_stderr(StringIO()):
        return run_agent(simulation(condition), agent, seed, layout)[0].failure


if __name__ == "__main__":
    for condition in conditions:
        episodes = list(product([condition], range(20), range(3)))
        with Pool() as pool:
            failures = dict(zip(episodes, pool.starmap(judge, episodes, 1), strict=True))
        lost = {episode[1:]: failure for episode, failure in failures.items() if failure}
        print(
            agent,
            policy,
            condition,
            f"{60 - len(lost)} of 60",
            Counter(lost.values()),
            list(lost),
            flush=True,
        )
