"""`t09 env`."""

import argparse
import os
import shlex

from t09_sim.provision.shell import shell_environment


def add_arguments(_parser: argparse.ArgumentParser) -> None:
    pass


def run(_arguments: argparse.Namespace) -> None:
    for name, value in shell_environment().items():
        if value != os.environ.get(name):
            print(f"export {name}={shlex.quote(value)}")
