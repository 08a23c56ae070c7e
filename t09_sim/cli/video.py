"""`t09 video`."""

import argparse

from pydantic import Field

from t09_sim.cli.flags import add_flags, add_run_folder, read_flags
from t09_sim.common.console import say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.env.option_base import Options
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.video import write_video


class _VideoOptions(Options):
    cores: int = Field(0, ge=0, description="the most cores to use; 0 for all")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)
    add_flags(parser, _VideoOptions, ["cores"])


def run(arguments: argparse.Namespace) -> None:
    cores = read_flags(arguments, _VideoOptions).cores
    stored, failed = StoredRun(arguments.folder), 0
    started = [entry for entry in stored.entries if entry.has_started]
    for damage in stored.damage:
        say(damage)
    for entry in started:
        try:
            print(write_video(StoredEpisode(entry.folder), entry.changed, cores))
        except InputError as error:
            if len(started) == 1:
                raise
            say(f"{entry.folder}: no video, because {error}")
            failed += 1
    if failed:
        raise T09Error(f"{failed} of {len(started)} episodes are damaged, and have no video")
