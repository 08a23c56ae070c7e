"""Running the present command again, in an environment that has what it needs."""

import os
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from t09_sim.common.errors import T09Error
from t09_sim.provision.ros import ros_environment
from t09_sim.provision.variables import check_ros_variables


def enter_ros(*, checked: bool = True) -> None:
    """The dynamic loader reads its search path once, so a change to it takes a new process."""
    environment = ros_environment()
    if checked:
        check_ros_variables(environment)
    if any(
        environment.get(name) != os.environ.get(name) for name in ("LD_LIBRARY_PATH", "PYTHONPATH")
    ):
        _restart(sys.executable, environment)
    os.environ.update(environment)
    if not find_spec("t09_msgs"):
        raise T09Error(
            "t09_msgs is not installed in this environment; docs/installation.md says how"
        )


def enter_python(python: str) -> None:
    if python != sys.executable:
        _restart(python, os.environ)


def _restart(python: str, environment: Mapping[str, str]) -> None:
    os.execve(python, [python, "-P", "-m", "t09_sim", *sys.argv[1:]], environment)
