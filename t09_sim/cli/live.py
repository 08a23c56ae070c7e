"""`t09 live`."""

import argparse
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from t09_sim.cli.flags import ENGINE, SCENE, add_flags, add_switch, read_flags
from t09_sim.cli.output import print_verdict
from t09_sim.common.errors import InputError, T09Error
from t09_sim.env.options import SimOptions
from t09_sim.gateways.live_folder import LiveFolder, check_unused
from t09_sim.launching.launched_episode import render_video
from t09_sim.launching.preparation import prepare_run
from t09_sim.recording.folder import prepare_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--live", type=Path, required=True, help="the agent's folder; new or empty")
    add_flags(
        parser,
        SimOptions,
        (*SCENE, *ENGINE, "out", "idle_timeout", "scale", "label", "record"),
        label="files",
    )
    add_switch(parser, "video", "render the episode's video (default: 1)", default=1)
    add_switch(parser, "detach", "return once ready, and outlive this terminal")


def run(arguments: argparse.Namespace) -> int:
    from t09_sim.evaluation.hosted import connect, hosted_episode
    from t09_sim.gateways.files import serve_files

    options = prepare_run(read_flags(arguments, SimOptions).with_output())
    out, live = Path(options.out), arguments.live
    if out.resolve().is_relative_to(live.resolve()) or live.resolve().is_relative_to(out.resolve()):
        raise InputError("--live and --out must be apart: the output holds the ground truth")
    check_unused(live)
    prepare_output(out)
    if arguments.detach:
        return _detach(live, out)
    with (
        closing(LiveFolder(live)) as folder,
        hosted_episode(options) as episode,
        connect(episode) as robot,
    ):
        print(f"Waiting for commands in {live} ({options.backend}, {options.policy})", flush=True)
        serve_files(robot, folder, out, lambda: not episode.is_running)
    if arguments.video:
        render_video(out)
    return print_verdict(out)


def _detach(live: Path, out: Path) -> int:
    with (out / "live.log").open("ab") as log:
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "t09_sim", *sys.argv[1:], "--detach=0", f"--out={out}"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    while not (live / "ready.json").exists():
        if server.poll() is not None:
            raise T09Error(f"the simulator did not start; see {out / 'live.log'}")
        time.sleep(0.1)
    print(f"Ready in {live}. Process {server.pid} ends with the episode; results go to {out}.")
    return 0
