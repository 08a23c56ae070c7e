"""Runs a launch file, as `ros2 launch` does, and then makes sure that nothing is left running."""

import signal
from collections.abc import Mapping
from pathlib import Path

import psutil
from launch import LaunchContext, LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessExit
from launch.events.process import ProcessExited
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import SetRemap

from t09_sim.client.remappings import inherited_remappings
from t09_sim.common.errors import InputError
from t09_sim.common.lifetime import adopt_orphans, end_processes
from t09_sim.launching.actions import Viewer
from t09_sim.provision.shared_memory import sweep_stale_segments
from t09_sim.ros.supervised_run import TEMPORARY_FAILURE


def run_launch_file(file: Path, arguments: Mapping[str, str]) -> int:
    """Returns 0, or what the first process to fail calls for: 2 for bad input, otherwise 1.

    Status 75 is passed on too, because the file can be an agent's.
    """
    failures: list[int] = []

    def note_exit(event: ProcessExited, context: LaunchContext) -> None:
        stopped_by_us = context.is_shutdown and event.returncode < 0
        if event.returncode and not stopped_by_us and not isinstance(event.action, Viewer):
            failures.append(event.returncode)

    adopt_orphans()
    # Noninteractive: launch signals its children itself, and does not count on a terminal to.
    service = LaunchService(noninteractive=True)
    source = AnyLaunchDescriptionSource(str(file))
    service.include_launch_description(
        LaunchDescription(
            [
                RegisterEventHandler(OnProcessExit(on_exit=note_exit)),
                *(SetRemap(*rule.split(":=", 1)) for rule in inherited_remappings()),
                IncludeLaunchDescription(source, launch_arguments=arguments.items()),
            ]
        )
    )
    try:
        status = service.run()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # On SIGTERM, launch leaves its children running.
        end_processes(psutil.Process().children(recursive=True), patience=15)
    sweep_stale_segments()
    if failures and failures[0] in (InputError.exit_status, TEMPORARY_FAILURE):
        return failures[0]
    return int(bool(status or failures))
