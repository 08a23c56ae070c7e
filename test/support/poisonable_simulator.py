"""The real simulator node. SIGUSR1 puts a NaN into its physics, which no command can do."""

import math
import signal

from t09_sim.nodes.runtime import run_node
from t09_sim.nodes.simulator import Simulator


def main(stop):
    simulator = Simulator(stop)

    def poison(*_):
        simulator._session.simulation.backend.data.qvel[-1] = math.nan

    signal.signal(signal.SIGUSR1, poison)
    simulator.run()


run_node(main)
