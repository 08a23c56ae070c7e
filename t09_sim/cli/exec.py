"""`t09 exec`."""

import argparse
import os
import signal
import sys

from t09_sim.common.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)


def run(arguments: argparse.Namespace) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would too
    try:
        os.execvp(arguments.program, sys.argv[sys.argv.index(arguments.program, 2) :])
    except OSError as error:
        raise InputError(f"cannot run {arguments.program}: {error.strerror}") from error
