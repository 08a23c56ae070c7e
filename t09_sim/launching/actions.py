"""What the launch files are made of."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    GroupAction,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.events import matches_action
from launch.events.process import ProcessExited, SignalProcess
from launch_ros.actions import Node
from launch_ros.utilities import make_namespace_absolute, prefix_namespace
from rclpy.serialization import deserialize_message
from t09_msgs import msg

from t09_sim.client.interface import ODOM_FRAME, WORLD_FRAME
from t09_sim.client.remappings import inherited_remappings, remapping_arguments
from t09_sim.common.errors import InputError, describe_error
from t09_sim.common.faults import Fault, FaultLog, describe_exit, report_fault
from t09_sim.common.files import write_bytes
from t09_sim.common.lifetime import owned_environment
from t09_sim.common.paths import cache_dir, share_dir
from t09_sim.env.option_base import Options
from t09_sim.env.options import ReplayOptions, SimOptions
from t09_sim.launching.agent_command import agent_command
from t09_sim.launching.nodes import TIME_TO_WRITE, PlannedNode, plan_nodes, truth_environment
from t09_sim.launching.preparation import prepare_run, require_rviz
from t09_sim.launching.watching import RUN_IS_OVER, view_command
from t09_sim.provision.mesh_package import install_mesh_package
from t09_sim.provision.ros import discovery_settings, require_jazzy
from t09_sim.provision.shared_memory import sweep_stale_segments
from t09_sim.provision.variables import check_ros_variables, check_run_variables
from t09_sim.recording.bag import find_bag_files, first_setup
from t09_sim.recording.folder import prepare_output
from t09_sim.ros.supervised_run import SupervisedRun, absolute_rules, list_extras, run_around
from t09_sim.ros.truth_messages import setup_from_message
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import task_of
from t09_sim.tasks.protocol import EpisodeSetup

_INCLUDE_HINT = (
    "An included launch file inherits launch configurations of the same name; pass this argument "
    "to it, or include it in a GroupAction with forwarding=False"
)


class Viewer(Node):
    """A window. How it ends says nothing about the run."""


class ProcessGroup:
    """Our processes in one launch. It ends with the first of them, and fails if one did."""

    def __init__(self) -> None:
        self._faults = FaultLog(join=True)
        self._ended_by_itself = self._has_failed = False
        self._view: ExecuteProcess | None = None
        self._is_view_awaited = False

    def node(self, node: PlannedNode, namespace: str) -> Node:
        return Node(
            executable=node.python,
            arguments=["-P", "-m", f"t09_sim.{node.module}", *node.arguments],
            exec_name=node.name,
            namespace=namespace or None,
            **self._settings(node.name, node.environment),
        )

    def command(self, name: str, words: list[str]) -> ExecuteProcess:
        return ExecuteProcess(cmd=words, name=name, **self._settings(name, {}))

    def view(self, words: list[str], environment: Mapping[str, str]) -> ExecuteProcess:
        """After the agent's episode, the launch lasts for as long as someone is watching."""
        self._view = ExecuteProcess(
            cmd=words,
            name="view",
            output="screen",
            additional_env=environment,
            on_exit=self._on_view_exit,
        )
        return self._view

    def _on_view_exit(self, _event: ProcessExited, context: LaunchContext) -> Shutdown | None:
        self._view = None
        ends_launch = self._is_view_awaited and not context.is_shutdown
        return Shutdown(reason="the view was closed") if ends_launch else None

    def _settings(self, name: str, environment: Mapping[str, str]) -> dict[str, Any]:
        return {
            "additional_env": {**environment, **owned_environment(), **self._faults.environment},
            "output": "screen",
            "sigterm_timeout": str(TIME_TO_WRITE),
            "on_exit": lambda event, context: self._on_exit(name, event, context),
        }

    def _on_exit(self, name: str, event: ProcessExited, context: LaunchContext) -> Action | None:
        is_first = not context.is_shutdown
        self._ended_by_itself |= is_first
        failed = event.returncode > 0 or (event.returncode < 0 and is_first)
        if failed:
            self._faults.add(Fault(describe_exit(name, event.returncode)))
        fault = self._faults.first()
        if fault and (failed or self._ended_by_itself) and not self._has_failed:
            self._has_failed = True
            # This sets launch's exit status, without skipping other handlers as an exception would.
            context.asyncio_loop.call_exception_handler({"message": f"t09: {fault.message}"})
        if is_first and self._view and name == "supervisor" and not fault:
            self._is_view_awaited = True
            process = matches_action(self._view)
            return EmitEvent(
                event=SignalProcess(signal_number=RUN_IS_OVER, process_matcher=process)
            )
        return Shutdown(reason=f"{name} ended") if is_first else None


def describe_launch[T: Options](
    kind: type[T], build: Callable[[T, LaunchContext], list[Action]]
) -> LaunchDescription:
    """Declare one launch argument for each option, and build the actions from their values."""

    def read_arguments(context: LaunchContext) -> T:
        given = context.launch_configurations
        try:
            return kind.parse({name: given[name] for name in kind.model_fields if name in given})
        except InputError as error:
            raise InputError(f"{error}. {_INCLUDE_HINT}") from error

    def start(context: LaunchContext) -> list[Action]:
        try:
            require_jazzy()
            check_ros_variables(os.environ)
            return build(read_arguments(context), context)
        except Exception as error:  # launch catches it, and only logs it
            report_fault(describe_error(error), getattr(error, "exit_status", 1))
            raise

    arguments = [
        DeclareLaunchArgument(
            name, default_value=as_argument(field.default), description=field.description
        )
        for name, field in kind.public().items()
    ]
    # In a scope, or our defaults would replace those that an including file declares later.
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=start)])])


def as_argument(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def rviz_file(has_depth: bool) -> Path:
    """Our file, or a copy in which the depth display is on."""
    file = share_dir() / "config/t09.rviz"
    if not has_depth:
        return file
    copy = cache_dir() / "t09-depth.rviz"
    dock = "Head depth".encode("utf-16-be").hex()  # in Qt's record, 01 after it shows it
    text = file.read_text().replace("Enabled: false  # on with depth", "Enabled: true")
    write_bytes(copy, text.replace(f"{dock}00", f"{dock}01").encode())
    return copy


def rviz_for(config: Config, namespace: str, environment: Mapping[str, str]) -> Viewer:
    frame = ODOM_FRAME if config.robot.odometry.drifts else WORLD_FRAME
    return rviz(namespace, environment, frame, config.robot.cameras.depth)


def rviz(
    namespace: str, environment: Mapping[str, str], frame: str, has_depth: bool = False
) -> Viewer:
    require_rviz()
    command = ["rviz2", "-d", str(rviz_file(has_depth)), "-f", frame]
    prefixes = [os.environ.get("AMENT_PREFIX_PATH", ""), str(install_mesh_package())]
    meshes = {"AMENT_PREFIX_PATH": os.pathsep.join(filter(None, prefixes))}
    return Viewer(
        executable=sys.executable,
        arguments=["-m", "t09_sim.common.run_owned", *command],
        exec_name="rviz2",
        namespace=namespace or None,
        ros_arguments=["-p", "use_sim_time:=true"],
        additional_env={**discovery_settings(), **owned_environment(), **meshes, **environment},
        output="log",
    )


def describe_bag(options: ReplayOptions) -> tuple[str, EpisodeSetup]:
    """Its namespace and first set-up. Raises InputError if it cannot be judged."""
    topic, data = first_setup(find_bag_files(options.bag))
    setup = setup_from_message(deserialize_message(data, msg.EpisodeSetup))
    task_of(setup, options.task)
    return make_namespace_absolute(topic.removesuffix("/truth/episode") or "/"), setup


def replay_actions(options: ReplayOptions, _context: LaunchContext) -> list[Action]:
    # Absolute, as the bag's topics are, whatever namespace has been pushed.
    namespace, setup = describe_bag(options)
    if options.out:
        prepare_output(Path(options.out))
    ours = ProcessGroup()
    return [
        ours.node(PlannedNode("ros.player", options.model_dump()), namespace),
        ours.node(PlannedNode("ros.judge", options.model_dump(include={"out", "task"})), namespace),
        *([rviz_for(setup.config, namespace, {})] if options.rviz else []),
    ]


def sim_actions(options: SimOptions, context: LaunchContext) -> list[Action]:
    agent_domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    if run := run_around(agent_domain):
        return _join(run, options, context)
    check_run_variables(splits_domains=options.truth_domain_id not in (-1, agent_domain))
    options = prepare_run(options)
    out, namespace = Path(options.with_output().out).absolute(), options.namespace
    config = options.load_config()
    viewers = [rviz_for(config, namespace, truth_environment(options))] if options.rviz else []
    prepare_output(out)
    sweep_stale_segments()
    ours = ProcessGroup()
    nodes = [ours.node(node, namespace) for node in plan_nodes(options, out, agent_domain)]
    actions = [LogInfo(msg=f"Writing to {out}"), *nodes, *viewers]
    if options.view:
        actions.append(ours.view(*view_command(options, out)))
    return actions


def _join(run: SupervisedRun, options: SimOptions, context: LaunchContext) -> list[Action]:
    """For an agent whose launch file brings up the simulator too."""
    scope = context.launch_configurations
    pushed = prefix_namespace(scope.get("ros_namespace"), options.namespace or None)
    namespace = make_namespace_absolute(pushed or "/")
    rules = absolute_rules(map(":=".join, scope.get("ros_remaps", [])), namespace)
    differences = {
        f"the namespace {namespace}": namespace != run.namespace,
        f"the mode {options.mode}": options.mode != run.mode,
        f"the remappings {' '.join(rules)}": not set(rules) <= set(inherited_remappings()),
        **{f"the option {name}": name not in run.extras for name in list_extras(options)},
        "the scripted agent": options.agent == "scripted",
        "the ground truth": options.privileged,
        f"the interface {options.interface}": options.interface in ("files", "mcp"),
    }
    wanted = [what for what, differs in differences.items() if differs]
    if wanted:
        raise InputError(
            f"the agent's launch file includes sim.launch.py with {wanted[0]}, so it cannot join "
            "the simulator that already runs for it. Give that to the run itself, or leave the "
            "include out"
        )
    notice = LogInfo(msg="Joining the simulator that already runs; its options hold")
    if not options.agent:
        return [notice]
    command = agent_command(options, remapping_arguments(inherited_remappings()))
    return [notice, ExecuteProcess(cmd=command, name="agent", output="screen", on_exit=Shutdown())]
