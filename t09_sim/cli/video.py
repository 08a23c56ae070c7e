"""`t09 video`."""

import argparse

from t09_sim.cli.flags import add_run_folder
from t09_sim.common.console import say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.runs import StoredRun
from t09_sim.viewers.video import write_video


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    stored, failed = StoredRun(arguments.folder), 0
    started = [entry for entry in stored.entries if entry.has_started]
    for damage in stored.damage:
        say(damage)
    for entry in started:
        try:
            print(write_video(StoredEpisode(entry.folder), entry.changed))
        except InputError as error:
            if len(started) == 1:
                raise
            say(f"{entry.folder}: no video, because {error}")
            failed += 1
    if failed:
        raise T09Error(f"{failed} of {len(started)} episodes are damaged, and have no video")
