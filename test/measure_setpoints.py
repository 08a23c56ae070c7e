"""For docs/measurements.md: ./t09 exec python test/measure_setpoints.py POLICY"""

import sys
from contextlib import redirect_stderr
from functools import cache
from io import StringIO
from itertools import product
from multiprocessing import Pool

import numpy as np

from support.direct_agents import run_agent
from support.open_loop import play_open_loop
from support.setpoint_streams import KINDS, survives
from t09_sim.env.options import SimOptions

policy = sys.argv[1]
simulation = cache(SimOptions(policy=policy).open_simulation)


def repeat_open_loop(seed, layout):
    actions = []
    with redirect_stderr(StringIO()):
        run_agent(simulation(), "scripted", seed, layout, keep_setpoint=actions.append)
    return play_open_loop(np.float32(actions), seed, layout, policy=policy)[0]["failure"]


def stream(kind, seed):
    return survives(simulation(), kind, seed)


if __name__ == "__main__":
    with Pool() as pool:
        failures = pool.starmap(repeat_open_loop, product(range(10), range(3)), 1)
        print(f"open loop: {failures.count('')} of 30 succeed", list(filter(None, failures)))
        streams = list(product(KINDS, range(100, 114)))
        stood = pool.starmap(stream, streams, 1)
        falls = [each for each, stands in zip(streams, stood, strict=True) if not stands]
        print(f"{len(falls)} falls in {len(streams)} streams", falls)
