"""What the supervisor, the simulator and an agent's own launch file have to agree on."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from rclpy.expand_topic_name import expand_topic_name

from t09_sim.env.options import SimOptions

TEMPORARY_FAILURE = 75  # EX_TEMPFAIL: the agent could not run, through no fault of its own
_VARIABLE = "T09_SUPERVISED_RUN"


@dataclass(frozen=True)
class SupervisedRun:
    """The public facts of an episode whose agent the supervisor has started."""

    domain: int
    namespace: str
    mode: str
    extras: Sequence[str] = ()

    @property
    def environment(self) -> dict[str, str]:
        return {_VARIABLE: json.dumps(asdict(self))}


def list_extras(options: SimOptions) -> list[str]:
    """The options that a stack cannot do without, if it asks for them."""
    config = options.load_config()
    switches = {
        "lidar": config.robot.lidar.enabled,
        "odometry": config.robot.odometry.drifts,
        "map": config.task.gives_map,
        "unitree": options.unitree,
        "enable_stamped_cmd_vel": options.enable_stamped_cmd_vel,
    }
    return [name for name, is_on in switches.items() if is_on]


def run_around(domain: int) -> SupervisedRun | None:
    """The run on this domain whose agent this process belongs to, if there is one."""
    text = os.environ.get(_VARIABLE)
    run = SupervisedRun(**json.loads(text)) if text else None
    return run if run and run.domain == domain else None


def absolute_rules(rules: Iterable[str], namespace: str) -> list[str]:
    """The simulator's remappings, written so that they mean the same in any node."""
    absolute = []
    for rule in rules:
        source, _, target = rule.removeprefix("simulator:").partition(":=")
        if not source.startswith("__"):
            with suppress(Exception):  # a rule for another node; rclpy's errors have no common base
                names = (
                    expand_topic_name(name.removeprefix("rostopic://"), "simulator", namespace)
                    for name in (source, target)
                )
                absolute.append(":=".join(names))
    return absolute
