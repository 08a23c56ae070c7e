"""The real simulator node. SIGUSR1 puts a NaN into its physics, which no command can do."""

import math
import signal

from t09_sim.ros.node_context import run_node
from t09_sim.ros.simulator.__main__ import Simulator


def main(stop):
    simulator = Simulator(stop)

    def poison(*_):
        simulator._server.simulation.backend.data.qvel[-1] = math.nan

    signal.signal(signal.SIGUSR1, poison)
    simulator.run()


run_node(main)
