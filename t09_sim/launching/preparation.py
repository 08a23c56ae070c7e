"""What has to be checked and fetched before any process of a run starts."""

import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.leases import require_free_port
from t09_sim.control.policies.catalog import WALKERS, check_weights, policy_file, resolve_policy
from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import BUILT_IN, agent_command
from t09_sim.provision.drawn_meshes import drawn_mesh_folder
from t09_sim.provision.environments import prepare_environment, python_for
from t09_sim.tasks.registry import is_built_in
from t09_sim.tasks.repeatability import require_repeatable
from t09_sim.tasks.user_code import split_task

_NAMESPACE = re.compile(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?|/", re.ASCII)
_NEED_ROS = (
    "record",
    "rviz",
    "view",
    "unitree",
    "mode",
    "lidar",
    "map",
    "camera_rate",
    "max_speed",
)


def prepare_run(options: SimOptions, *, tries_server: bool = True) -> SimOptions:
    """Check and fetch, once for a run."""
    if options.prepared_python:
        return options
    if options.interface == "direct":
        _check_direct(options)
    config = options.load_config()
    if config.robot.motors.enabled and not options.unitree:
        raise InputError("robot.motors.enabled needs --unitree, whose topics command the motors")
    task = options.load_task(config)
    task.check_episode(options.seed, options.layout)
    if options.task and options.agent == "vision":
        raise InputError("the agent vision knows only T09; name another agent for this task")
    if options.agent == "scripted" and not task.has_solver:
        raise InputError(
            f"{task.name} has no method solve for the agent scripted. Name another agent with "
            "--agent; `null` only shows the scene"
        )
    if options.task and options.agent == "scripted" and options.bias:
        raise InputError("only T09's solver takes a bias")
    require_repeatable(task, [(options.seed, options.layout)])
    options = prepare_machine(options).model_copy(update={"variation": ",".join(task.variation)})
    if options.has_policy_server and tries_server:
        from t09_sim.launching.server_trial import ServerTrial  # it imports the renderer

        ServerTrial(options, {options.seed}).attempt()
    return options


def _check_direct(options: SimOptions) -> None:
    if options.agent not in BUILT_IN and not options.has_policy_server:
        raise InputError(
            f"the interface direct is for the agents {', '.join(BUILT_IN)} and for policy servers. "
            "Your own program can use t09_sim.direct.simulate"
        )
    changed = options.changed()
    for name in _NEED_ROS:
        if name in changed:
            raise InputError(f"the interface direct runs without ROS, so it takes no {name}")


def prepare_machine(options: SimOptions) -> SimOptions:
    """The part that each machine needs: fix the policy, the paths and the simulator's Python."""
    if not _NAMESPACE.fullmatch(options.namespace):
        raise InputError(f"{options.namespace!r} is not a valid ROS namespace")
    if options.backend == "mujoco" and options.device.startswith("cuda"):
        raise InputError(f"device {options.device} needs backend isaaclab or isaacsim")
    if options.agent:
        agent_command(options)
    if options.view:
        require_free_port(options.view_host, options.view_port)
    if options.rviz:
        require_rviz()
    policy = resolve_policy(options.policy, options.policy_path)
    weights = policy_file(policy, options.policy_path)
    python = python_for(options.backend, WALKERS[policy].weights.needs)
    if options.unitree:
        python = _prepare_unitree(options, python)
    check_weights(policy, weights, python)
    drawn_mesh_folder()
    fixed = {
        "policy": policy,
        "task": options.task if is_built_in(options.task) else ":".join(split_task(options.task)),
        "prepared_python": python,
        "policy_path": options.policy_path and str(weights),
        "config": options.config and str(Path(options.config).absolute()),
    }
    return options.model_copy(update=fixed)


def _prepare_unitree(options: SimOptions, python: str) -> str:
    """The simulator's interpreter. The checkout's one for Isaac Lab has cyclonedds."""
    if not options.unitree_interface and options.unitree_domain_id == 0:
        raise InputError(
            "domain 0 is the real robot's. Take another unitree_domain_id, or name a "
            "unitree_interface, which may be lo"
        )
    lacks_it = python == sys.executable and not find_spec("cyclonedds")
    if lacks_it and options.backend != "mujoco":
        raise T09Error("unitree needs cyclonedds beside Isaac Lab; install the extra `unitree`")
    return prepare_environment("unitree") if lacks_it else python


def require_rviz() -> None:
    if not shutil.which("rviz2"):
        raise T09Error("rviz2 is not on the PATH. Install ros-jazzy-rviz2, and source that ROS.")
