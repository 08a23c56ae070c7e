"""`t09 video`."""

import argparse

from t09_sim.cli.flags import add_run_folder
from t09_sim.evidence.folder import StoredEpisode
from t09_sim.evidence.runs import StoredRun
from t09_sim.evidence.video import write_video


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    for folder in StoredRun(arguments.folder).episode_folders:
        print(write_video(StoredEpisode(folder)))
