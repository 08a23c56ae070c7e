"""All that a task of your own needs; see docs/your-own-task.md. No ROS, and no engine."""

from t09_sim.common.geometry import Pose
from t09_sim.scene.entities import Entity, Friction
from t09_sim.scene.furniture import make_bin, make_cabinet, make_door
from t09_sim.scene.parts import Joint, Part
from t09_sim.scene.room import make_room, make_table, paint_square
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, JointState, ObjectState, SceneState
from t09_sim.tasks.goal import Goal, Stage
from t09_sim.tasks.judging import START, Failure, Finding, Judge, Milestone
from t09_sim.tasks.may_vary import MayVary
from t09_sim.tasks.protocol import Budget, Task

__all__ = [
    "START",
    "Budget",
    "Contact",
    "Entity",
    "Failure",
    "Finding",
    "Friction",
    "Goal",
    "Joint",
    "JointState",
    "Judge",
    "MayVary",
    "Milestone",
    "ObjectState",
    "Part",
    "Pose",
    "Scene",
    "SceneState",
    "Stage",
    "Task",
    "make_bin",
    "make_cabinet",
    "make_door",
    "make_room",
    "make_table",
    "paint_square",
]
