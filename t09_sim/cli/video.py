"""`t09 video`."""

import argparse

from t09_sim.cli.report import add_arguments
from t09_sim.evidence.folder import StoredEpisode
from t09_sim.evidence.runs import StoredRun
from t09_sim.evidence.video import write_video

__all__ = ["add_arguments", "run"]


def run(arguments: argparse.Namespace) -> None:
    for folder in StoredRun(arguments.folder).episode_folders:
        print(write_video(StoredEpisode(folder)))
