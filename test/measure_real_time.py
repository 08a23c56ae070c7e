"""The example stack in go_to_place, with someone watching scan and head camera.

See docs/measurements.md. It needs the machine to itself.
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, LaserScan

from support.live_graph import Side
from support.processes import ROOT, read_json, wait_for
from t09_sim.client.messages import encoded_stamp
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.plan import parse_numbers
from t09_sim.launching.launched_episode import launch_episode

OPTIONS = {"task": "go_to_place", "mode": "realtime", "has_budget": True}
OPTIONS |= {"lidar": True, "odometry": "drifting", "map": True}


def total_memory():
    """MB of proportional set size."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        try:
            total += process.memory_full_info().pss
        except psutil.NoSuchProcess:
            continue
    return total / 1e6


def listen(side, kind, topic):
    stamps = set()
    side.node.create_subscription(
        kind, topic, lambda data: stamps.add(encoded_stamp(data)), qos_profile_sensor_data, raw=True
    )
    return stamps


def count_lost(stamps, period):
    return int((np.rint(np.diff(sorted(stamps)) / 1e9 / period).clip(min=1) - 1).sum())


def measure(out, **options):
    settings = SimOptions.parse({**OPTIONS, "out": out, **options})
    with launch_episode(settings) as episode, closing(Side(episode.domain)) as side:
        scans, images = listen(side, LaserScan, "scan"), listen(side, Image, "cam_head/image_raw")
        memory = 0
        while not side.wait((out / "events.json").exists, 5):
            memory = max(memory, total_memory())
    result = wait_for(lambda: read_json(out / "result.json"))
    print(
        f"seed {options['seed']}: {result['failure'] or 'success'} in {result['steps']} steps, "
        f"factor {result['real_time_factor']}, {memory:.0f} MB; lost {count_lost(scans, 0.1)} of "
        f"{len(scans)} scans and {count_lost(images, 0.2)} of {len(images)} images",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("--seeds", default="0-9")
    parser.add_argument("--backend", default="mujoco")
    parser.add_argument("--agent", default=f"{ROOT}/examples/navigation/stack.py")
    arguments = vars(parser.parse_args())
    for seed in parse_numbers(arguments.pop("seeds"), "seeds"):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), seed=seed, **arguments)
