"""`t09 demo`."""

import argparse
import json
import os
import shlex
from itertools import takewhile
from pathlib import Path

from t09_sim.cli.flags import ENGINE, SCENE, add_flags, add_switch, read_flags
from t09_sim.cli.output import print_command, print_verdict
from t09_sim.common.files import read_json
from t09_sim.env.options import SimOptions
from t09_sim.launching.launched_episode import launch_episode, render_video
from t09_sim.launching.preparation import prepare_run
from t09_sim.launching.watching import watching
from t09_sim.recording.folder import record_from_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    agent = (
        "agent",
        "interface",
        "privileged",
        "label",
        "noise",
        "bias",
        "image_size",
        "state",
        "chunk_steps",
        "server_wait",
    )
    stack = ("mode", "lidar", "odometry", "map", "enable_stamped_cmd_vel")
    unitree = ("unitree", "unitree_domain_id", "unitree_interface")
    limits = ("episode_timeout", "idle_timeout", "scale", "end_on_success")
    shown = (
        "record",
        "record_images",
        "rviz",
        "view",
        "view_port",
        "view_host",
        "camera_rate",
        "max_speed",
        "out",
    )
    names = (*SCENE, *ENGINE, *agent, *stack, *unitree, *limits, *shown)
    add_flags(parser, SimOptions, names, agent="scripted")
    add_switch(parser, "video", "render the episode's video")


def run(arguments: argparse.Namespace) -> int:
    arguments.has_budget = True
    options = prepare_run(read_flags(arguments, SimOptions).with_output())
    out = Path(options.out)
    domain = os.environ.get("ROS_DOMAIN_ID")
    with watching(options) as launched:
        with launch_episode(launched, int(domain) if domain else None) as episode:
            print(
                f"Seed {options.seed}, layout {options.layout}: {options.backend}, "
                f"{options.policy}. ROS domain {episode.domain}; ground truth on "
                f"{episode.options.truth_domain_id}.",
                flush=True,
            )
            episode.wait(_Narrator(out).catch_up)
        if options.view:
            print(f"To watch it again: {shlex.join(['./t09', 'view', str(out)])}")
        if arguments.video:
            render_video(out)
        return print_verdict(out)


class _Narrator:
    def __init__(self, out: Path) -> None:
        self._out, self._told = out, -1  # bytes of the log

    def catch_up(self) -> None:
        log = self._out / "commands.jsonl"
        if log.exists():
            if self._told < 0:
                print(read_json(self._out / "protocol.json")["instruction"], flush=True)
                self._told = 0
            with log.open("rb") as lines:
                lines.seek(self._told)
                for line in takewhile(lambda line: line.endswith(b"\n"), lines):
                    print_command(record_from_json(json.loads(line)))
                    self._told += len(line)
