"""This checkout's speed against another's, such as the last release's. They take turns."""

import argparse
import os
import resource
import subprocess
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 2
STEPPING = """
import time, gymnasium
with gymnasium.make("t09_sim.env:T09-v0", policy="holosoma", {}) as env:
    action = env.reset(seed=0)[0]["agent_pos"][:20].copy()
    action[0], start = 0.2, time.perf_counter()
    for _ in range(150):
        env.step(action)
    print(150 / (time.perf_counter() - start))
"""
SMALL = {
    "image_size=224": "image_size=224",
    "cameras of 224 x 224": 'config={"robot": {"cameras": {"width": 224, "height": 224}}}',
}


def t09(checkout, *words):
    command, quiet = [checkout / "t09", *map(str, words)], {"ORT_DISABLE_TELEMETRY": "1"}
    return subprocess.run(command, env=os.environ | quiet, check=True, capture_output=True).stdout


def time_an_episode(checkout, out, *flags):
    """The mean from one episode's end to the next's, so without the evaluation's start."""
    episodes = ("--agent=scripted", "--policy=holosoma", "--seeds=0-3", "--layouts=0")
    t09(checkout, "eval", *episodes, "--workers=1", "--out", out, *flags)
    ends = [file.stat().st_mtime for file in out.glob("*/summary.png")]
    return (max(ends) - min(ends)) / (len(ends) - 1)


def time_an_export(checkout, episode, out):
    """The CPU's time, of all its processes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    t09(checkout, "export", episode, "--image-size=224", "--out", out)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def tell(name, theirs, ours):
    print(f"{name}: {theirs:.1f} there, {ours:.1f} here, ratio {ours / theirs:.2f}", flush=True)


def measure(other, scratch):
    turns = [
        [
            time_an_episode(checkout, scratch / f"{name}_{turn}", *flags)
            for name, checkout, flags in (
                ("theirs", other, ()),
                ("ros", ROOT, ()),
                ("direct", ROOT, ("--interface=direct",)),
            )
        ]
        for turn in range(ROUNDS)
    ]
    theirs, over_ros, direct = map(fmean, zip(*turns, strict=True))
    tell("an episode of t09 eval over ROS, s", theirs, over_ros)
    tell("the same, direct here, s", theirs, direct)
    for name, arguments in SMALL.items():
        program = ("exec", "python", "-P", "-c", STEPPING.format(arguments))
        rates = [[float(t09(it, *program)) for it in (other, ROOT)] for _ in range(ROUNDS)]
        tell(f"Gymnasium with {name}, Hz", *map(fmean, zip(*rates, strict=True)))
    sides = (other, scratch / "their data"), (ROOT, scratch / "our data")
    times = (time_an_export(it, scratch / "theirs_0/s0_l0", out) for it, out in sides)
    tell("exporting one episode at 224 pixels, s of CPU", *times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout in which `./t09 export` has run")
    with TemporaryDirectory() as folder:
        measure(parser.parse_args().other.resolve(), Path(folder))
