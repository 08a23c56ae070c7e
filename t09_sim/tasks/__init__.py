"""All that a task of your own needs; see docs/your-own-task.md. No ROS, and no engine."""

from t09_sim.common.geometry import Pose
from t09_sim.scene.entities import Entity, Friction, Scene
from t09_sim.scene.room import make_room, make_table, paint_square
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.tasks.goal import Goal, Stage
from t09_sim.tasks.judging import START, Failure, Finding, Judge, Milestone
from t09_sim.tasks.protocol import Task

__all__ = [
    "START",
    "Entity",
    "Failure",
    "Finding",
    "Friction",
    "Goal",
    "Judge",
    "Milestone",
    "ObjectState",
    "Pose",
    "Scene",
    "SceneState",
    "Stage",
    "Task",
    "make_room",
    "make_table",
    "paint_square",
]
