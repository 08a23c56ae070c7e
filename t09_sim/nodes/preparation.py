"""What has to be checked and fetched before any process of a run starts."""

import re
import shutil
from pathlib import Path

from t09_sim.common.errors import InputError, T09Error
from t09_sim.nodes.agent_command import agent_command
from t09_sim.nodes.options import SimOptions
from t09_sim.provision.environments import python_for
from t09_sim.provision.light_robot import light_robot_folder
from t09_sim.robot.policies.catalog import WALKERS, check_weights, policy_file, resolve_policy

_NAMESPACE = re.compile(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?|/", re.ASCII)


def prepare_run(options: SimOptions) -> tuple[SimOptions, str]:
    """The options with the policy and paths fixed, and the interpreter for the simulator."""
    options.load_config()
    if not _NAMESPACE.fullmatch(options.namespace):
        raise InputError(f"{options.namespace!r} is not a valid ROS namespace")
    if options.backend == "mujoco" and options.device.startswith("cuda"):
        raise InputError(f"device {options.device} needs backend isaaclab or isaacsim")
    if options.agent:
        agent_command(options)
    if options.rviz:
        require_rviz()
    policy = resolve_policy(options.policy, options.policy_path)
    weights = policy_file(policy, options.policy_path)
    python = python_for(options.backend, WALKERS[policy].weights.needs)
    check_weights(policy, weights, python)
    light_robot_folder()
    fixed = {
        "policy": policy,
        "policy_path": options.policy_path and str(weights),
        "config": options.config and str(Path(options.config).absolute()),
    }
    return options.model_copy(update=fixed), python


def require_rviz() -> None:
    if not shutil.which("rviz2"):
        raise T09Error("rviz2 is not on the PATH. Install ros-jazzy-rviz2, and source that ROS.")
