"""The timing of `lowstate` beside the example controller. Run it with only loopback up."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from support.processes import ROOT
from t09_sim.env.options import SimOptions
from t09_sim.launching.launched_episode import launch_episode
from t09_sim.unitree.messages import LOW_STATE
from t09_sim.unitree.network import Network, take


def listen(network, simulator, seconds):
    """Prints the rate, the gaps by the writer's stamps, and the CPU's time for each state."""
    reader, stamps = network.reader("lowstate", LOW_STATE.idl, 2000), []
    while not take(reader, 2000):
        time.sleep(0.1)
    time.sleep(3)
    take(reader, 2000)
    before, end = sum(simulator.cpu_times()[:2]), time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.2)
        stamps += [it.sample_info.source_timestamp / 1e6 for it in take(reader, 2000)]
    cost, gaps = (sum(simulator.cpu_times()[:2]) - before) / len(stamps), np.diff(stamps)
    print(
        f"{1000 / gaps.mean():.1f} Hz; {(gaps < 5).mean():.2%} of gaps under 5 ms, the longest "
        f"{gaps.max():.1f}; {cost * 1000:.2f} ms of CPU for each state"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="mujoco")
    parser.add_argument("--lidar", action="store_true")
    settings = vars(parser.parse_args()) | {"policy": "holosoma", "interface": "unitree"}
    settings["task"] = f"{ROOT}/test/support/hall_task.py:CrossTheHall"
    settings["agent"] = f"{ROOT}/examples/unitree/walk.py"
    with TemporaryDirectory() as folder:
        options = SimOptions.parse(settings | {"out": Path(folder, "run")})
        with launch_episode(options) as episode:
            while "simulator" not in episode.processes():
                time.sleep(0.1)
            listen(Network(1), episode.processes()["simulator"], 20)
