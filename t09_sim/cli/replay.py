"""`t09 replay`."""

import argparse
from contextlib import closing
from pathlib import Path

from t09_sim.cli.flags import add_flags, read_flags
from t09_sim.cli.restart import enter_python
from t09_sim.env.options import SimOptions
from t09_sim.env.resimulation import resimulate
from t09_sim.launching.preparation import prepare_machine
from t09_sim.provision.environments import has_nvidia_gpu
from t09_sim.recording.folder import StoredEpisode
from t09_sim.tasks.loading import task_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the folder of an episode")
    parser.add_argument("--backend", help="the engine; by default the episode's own")
    add_flags(parser, SimOptions, ("device", "policy_path", "task"))


def run(arguments: argparse.Namespace) -> int:
    stored = StoredEpisode(arguments.folder)
    if not stored.has_all_inputs:
        print("incomparable: this real-time run was stored without its cmd_vel")
        return 1
    arguments.backend = arguments.backend or stored.setup.backend
    if arguments.backend != "mujoco" and has_nvidia_gpu():
        arguments.device = arguments.device or stored.device
    setup = stored.setup
    arguments.task = task_of(setup, arguments.task).spec
    arguments.policy, arguments.variation = setup.policy, ",".join(setup.variation)
    arguments.renderer = "opengl"  # nothing is drawn, and the engine then sets up no cameras
    options = prepare_machine(read_flags(arguments, SimOptions))
    enter_python(options.prepared_python)
    with closing(options.open_simulation(stored.config)) as simulation:
        replay = resimulate(stored, simulation)
    print(f"{replay.likeness}: {replay.detail}")
    return 0 if replay.confirms else 1
