"""What the launch files are made of."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from t09_sim.common.lifetime import owned_environment
from t09_sim.common.paths import share_dir
from t09_sim.evidence.bag import find_bag_files, recorded_namespace
from t09_sim.evidence.folder import prepare_output
from t09_sim.nodes.agent_command import agent_label
from t09_sim.nodes.options import Options, ReplayOptions, SimOptions
from t09_sim.nodes.preparation import prepare_run, require_rviz
from t09_sim.nodes.runtime import parameter_arguments
from t09_sim.provision.ros import discovery_settings
from t09_sim.provision.shared_memory import sweep_stale_segments

TIME_TO_WRITE = "20"  # s that a node gets to finish its files, before launch escalates


def describe_launch[T: Options](
    kind: type[T], build: Callable[[T], list[Action]]
) -> LaunchDescription:
    """Declare one launch argument for each option, and build the actions from their values."""

    def start(context: LaunchContext) -> list[Action]:
        given = context.launch_configurations
        return build(kind.parse({name: given[name] for name in kind.model_fields}))

    arguments = [
        DeclareLaunchArgument(
            name, default_value=as_argument(field.default), description=field.description
        )
        for name, field in kind.model_fields.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def as_argument(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def our_node(
    name: str,
    namespace: str,
    parameters: Mapping[str, Any],
    environment: Mapping[str, str] | None = None,
    python: str = sys.executable,
) -> Node:
    """One of `t09_sim.nodes`. It follows the launcher into death, and the launch ends with it."""
    return Node(
        executable=python,
        arguments=["-P", "-m", f"t09_sim.nodes.{name}"],
        exec_name=name,
        namespace=namespace or "/",
        ros_arguments=parameter_arguments(parameters),
        additional_env={
            **discovery_settings(),
            **owned_environment(),
            "OPENBLAS_NUM_THREADS": "1",  # on matrices this small, its threads only spin
            **(environment or {}),
        },
        output="screen",
        sigterm_timeout=TIME_TO_WRITE,
        on_exit=lambda _event, context: (
            None if context.is_shutdown else Shutdown(reason=f"{name} ended")
        ),
    )


def rviz(namespace: str, environment: Mapping[str, str]) -> Node:
    require_rviz()
    return Node(
        executable=sys.executable,
        arguments=[
            "-m",
            "t09_sim.common.leash",
            "rviz2",
            "-d",
            str(share_dir() / "config/t09.rviz"),
        ],
        exec_name="rviz2",
        namespace=namespace or "/",
        ros_arguments=parameter_arguments({"use_sim_time": True}),
        additional_env={**discovery_settings(), **owned_environment(), **environment},
        output="log",
    )


def replay_actions(options: ReplayOptions) -> list[Action]:
    namespace = recorded_namespace(find_bag_files(options.bag))
    if options.out:
        prepare_output(Path(options.out))
    return [
        our_node("player", namespace, options.changed()),
        our_node("judge", namespace, {"out": options.out} if options.out else {}),
        *([rviz(namespace, {})] if options.rviz else []),
    ]


def sim_actions(options: SimOptions) -> list[Action]:
    options, python = prepare_run(options)
    out = Path(options.with_output().out).absolute()
    namespace, agent_domain = options.namespace, os.environ.get("ROS_DOMAIN_ID") or "0"
    truth = {"ROS_DOMAIN_ID": str(options.truth_domain_id)} if options.truth_domain_id >= 0 else {}
    viewers = [rviz(namespace, truth)] if options.rviz else []
    prepare_output(out)
    sweep_stale_segments()
    simulator = options.changed() | {
        "out": str(out),
        "label": agent_label(options),
        "privileged": options.agent == "scripted",
        "readers": "judge,recorder" if options.record else "judge",
        "max_speed": options.max_speed or float(options.rviz),
    }
    actions = [
        LogInfo(msg=f"Writing to {out}"),
        our_node("simulator", namespace, simulator, python=python),
        our_node("judge", namespace, {"out": str(out)}, truth),
        *viewers,
    ]
    if options.record:
        recorder = {"out": str(out), "record_images": options.record_images}
        actions.append(our_node("recorder", namespace, recorder, truth))
    if options.agent:
        domains = truth | {"T09_AGENT_DOMAIN_ID": agent_domain}
        actions.append(
            our_node("supervisor", namespace, options.changed() | {"out": str(out)}, domains)
        )
    return actions
