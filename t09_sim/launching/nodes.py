"""The nodes that make up one episode, whoever starts them."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from t09_sim.env.options import SimOptions
from t09_sim.launching.agent_command import agent_code, agent_label
from t09_sim.provision.ros import discovery_settings
from t09_sim.ros.parameters import LAUNCHED_WITH

TIME_TO_WRITE = 20  # s that a node gets to finish its files, before it is killed
# The launch file acts on these itself, so a stack's parameter must not change them for one node.
_FIXED = {
    *("agent", "interface", "backend", "policy", "policy_path", "namespace", "truth_domain_id"),
    *("record", "record_images", "rviz", "device", "renderer", "window"),
    *("task", "depth", "all_commands", "end_on_success", "privileged", "image_size"),
    *("lidar", "odometry", "map", "unitree", "unitree_domain_id", "unitree_interface", "gantry"),
}


@dataclass(frozen=True)
class PlannedNode:
    """One node's process. `module` is below `t09_sim`, such as "ros.judge"."""

    module: str
    options: Mapping[str, Any]
    variables: Mapping[str, str] = field(default_factory=dict)
    python: str = sys.executable

    @property
    def name(self) -> str:
        return self.module.rpartition(".")[2]

    @property
    def arguments(self) -> list[str]:
        return [LAUNCHED_WITH, json.dumps(self.options)]

    @property
    def environment(self) -> dict[str, str]:
        # On matrices this small, OpenBLAS's threads only spin.
        return {**discovery_settings(), "OPENBLAS_NUM_THREADS": "1", **self.variables}


def truth_environment(options: SimOptions) -> dict[str, str]:
    return {"ROS_DOMAIN_ID": str(options.truth_domain_id)} if options.truth_domain_id >= 0 else {}


def plan_nodes(options: SimOptions, out: Path, agent_domain: int) -> list[PlannedNode]:
    """`options` have been through `prepare_run`."""
    truth = truth_environment(options)
    fixed = options.changed() | options.model_dump(include=_FIXED) | {"out": str(out)}
    fixed = {name: value for name, value in fixed.items() if not name.startswith("view")}
    simulator = fixed | {
        "label": agent_label(options),
        "privileged": options.is_privileged,
        "agent_code": json.dumps(agent_code(options)),
        "readers": "judge,recorder" if options.record else "judge",
    }
    if (options.rviz or options.view) and not options.max_speed:
        simulator["max_speed"] = 1.0
    if options.interface == "direct":
        return [PlannedNode("evaluation.direct", simulator, python=options.prepared_python)]
    nodes = [
        PlannedNode("ros.simulator", simulator, python=options.prepared_python),
        PlannedNode("ros.judge", {"out": str(out), "task": options.task}, truth),
    ]
    if options.record:
        config = options.load_config()
        recorder = {
            "out": str(out),
            "record_images": options.record_images,
            "cameras": ",".join(config.robot.cameras.streams),
            "lidar": config.robot.lidar.enabled,
            "map": config.task.gives_map,
        }
        nodes.append(PlannedNode("ros.recorder", recorder, truth))
    if options.agent:
        domains = truth | {"T09_AGENT_DOMAIN_ID": str(agent_domain)}
        nodes.append(PlannedNode("launching.supervisor", fixed, domains))
    return nodes
