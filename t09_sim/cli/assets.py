"""`t09 assets`."""

import argparse
import subprocess

from t09_sim.cli.output import print_table
from t09_sim.common.errors import T09Error
from t09_sim.control.policies.catalog import WALKERS, policy_file, resolve_policy
from t09_sim.provision import assets
from t09_sim.provision.drawn_meshes import drawn_mesh_folder
from t09_sim.provision.environments import python_for
from t09_sim.provision.ros import ros_environment

_WARM_UP = """
from t09_sim.env.trials import Trials
from t09_sim.env.options import SimOptions
Trials(SimOptions(backend="isaaclab", policy="holosoma").open_simulation()).episode.capture()
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "fetch"), default="list")
    parser.add_argument(
        "extra",
        nargs="?",
        choices=(*WALKERS, "isaaclab"),
        help="fetch this as well as what every run needs",
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "fetch":
        ros_environment()
        drawn_mesh_folder()
        assets.HOLOSOMA.fetch()
    name = arguments.extra
    if arguments.action == "fetch" and name in WALKERS:
        WALKERS[name].weights.asset.fetch()
        policy_file(name)  # a copy that the user supplied has not been verified yet
        print(
            f"Policy `auto` now means {resolve_policy('auto')}. "
            f"`t09 check --policy {name}` tests how {name} walks."
        )
    if arguments.action == "fetch" and arguments.extra == "isaaclab":
        python = python_for("isaaclab")
        print("Converting the scene and compiling Warp's kernels", flush=True)
        done = subprocess.run([python, "-P", "-c", _WARM_UP], capture_output=True, text=True)
        if done.returncode:
            raise T09Error(f"Isaac Lab did not start: {done.stderr.strip()[-600:]}")
    rows = [
        (asset.name, f"{asset.megabytes:g} MB", str(asset.find() or "not here"))
        for asset in (assets.ROS, assets.ROBOT, *(kind.weights.asset for kind in WALKERS.values()))
    ]
    print_table([("Asset", "Download", "Where"), *rows])
