"""Where format 1 and the released messages describe T09 by its ball, table and square.

Outside `tasks`, no other module knows that task.
"""

from typing import Any

from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.pick_ball.judge import MILESTONES
from t09_sim.tasks.pick_ball.layouts import STANDARD_FACTS, Placement, scene_from_placement
from t09_sim.tasks.protocol import EpisodeSetup

TASK = "pick_ball"  # of a file that names none
SCENE_FIELDS = STANDARD_FACTS  # of `t09_msgs/EpisodeSetup`


def scene_from_fields(config: Config, fields: dict[str, Any]) -> Scene:
    """For an episode of the standard task from release 0.2.0 or before, which kept only these."""
    return scene_from_placement(config.task, Placement(**fields))


def scene_to_fields(setup: EpisodeSetup) -> dict[str, Any]:
    """Another task fills those that it has a meaning for."""
    scene = setup.scene
    if setup.task == TASK:
        return {name: scene.facts[name] for name in SCENE_FIELDS}
    return {
        "room_size": scene.room_size,
        "robot_start": scene.robot_start,
        "robot_start_yaw": float(scene.robot_start_yaw),
        "ball_start": scene.subject_start,
        "goal_center": scene.target,
    }


def rules_to_fields(config: Config) -> dict[str, Any]:
    """Of `t09_msgs/JudgeRules`."""
    rules = config.task.judge.model_dump()
    return rules | {"milestone_points": [rules["milestone_points"][name] for name in MILESTONES]}
