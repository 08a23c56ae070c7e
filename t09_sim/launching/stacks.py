"""Starts Nav2, slam_toolbox and MoveIt, as they are installed, for a simulator that runs."""

from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_prefix
from launch import Action, LaunchContext
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from t09_sim.common.errors import InputError
from t09_sim.common.paths import share_dir
from t09_sim.env.options import Nav2Options, StackOptions

_NAV2_SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}
_DEBIAN_NAMES = {"nav2": "navigation2", "slam": "slam-toolbox", "moveit": "moveit"}


def slam_actions(options: StackOptions, _context: LaunchContext) -> list[Action]:
    return [_slam_node(options), _lifecycle_manager("slam", ["slam_toolbox"])]


def nav2_actions(options: Nav2Options, context: LaunchContext) -> list[Action]:
    servers = dict(_NAV2_SERVERS)
    if options.localization == "amcl":
        servers = {"amcl": "nav2_amcl", **servers}
    nodes: list[Action] = [
        _node(package, name, options, "nav2.yaml", remappings=_remappings(options))
        for name, package in servers.items()
    ]
    nodes.append(_lifecycle_manager("navigation", list(servers)))
    return nodes + (slam_actions(options, context) if options.localization == "slam" else [])


def moveit_actions(options: StackOptions, _context: LaunchContext) -> list[Action]:
    """In the simulator's namespace, where it finds the URDF, joint states and controllers."""
    srdf = ParameterValue((share_dir() / "config/g1.srdf").read_text(), value_type=str)
    return [
        _node(
            "moveit_ros_move_group",
            "move_group",
            options,
            "moveit.yaml",
            {"robot_description_semantic": srdf},
            namespace=options.namespace,
        )
    ]


def check_stack(name: str, options: Any) -> None:
    """Raises InputError if that launch file could not start its nodes."""
    builders = {"nav2": nav2_actions, "slam": slam_actions, "moveit": moveit_actions}
    builders[name](options, LaunchContext())


def _slam_node(options: StackOptions) -> Node:
    return _node(
        "slam_toolbox",
        "async_slam_toolbox_node",
        options,
        "slam_toolbox.yaml",
        {"use_lifecycle_manager": True},
        name="slam_toolbox",
        remappings=_remappings(options),
    )


def _node(
    package: str,
    executable: str,
    options: StackOptions,
    file: str,
    values: dict[str, Any] | None = None,
    **settings: Any,
) -> Node:
    _require(package)
    parameters = [share_dir() / "config" / file, {"use_sim_time": True, **(values or {})}]
    if options.params_file:
        if not Path(options.params_file).is_file():
            raise InputError(f"params_file: there is no file {options.params_file}")
        parameters.append(Path(options.params_file))
    return Node(
        package=package, executable=executable, parameters=parameters, output="screen", **settings
    )


def _lifecycle_manager(name: str, nodes: list[str]) -> Node:
    _require("nav2_lifecycle_manager")
    return Node(
        package="nav2_lifecycle_manager",
        executable="lifecycle_manager",
        name=f"lifecycle_manager_{name}",
        parameters=[{"autostart": True, "node_names": nodes, "bond_timeout": 0.0}],
        output="screen",
    )


def _remappings(options: StackOptions) -> list[tuple[str, str]]:
    """These nodes stay in the root namespace, where Nav2's tools look for them."""
    prefix = f"/{options.namespace.strip('/')}".rstrip("/")
    return [(f"/{topic}", f"{prefix}/{topic}") for topic in ("scan", "odom", "map", "cmd_vel")]


def _require(package: str) -> None:
    try:
        get_package_prefix(package)
    except PackageNotFoundError:
        name = _DEBIAN_NAMES[package.partition("_")[0]]
        raise InputError(
            f"the ROS package {package} is not installed. Install it (sudo apt-get install "
            f"ros-jazzy-{name}), and source that ROS first"
        ) from None
