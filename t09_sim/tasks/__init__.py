"""All that a task of your own needs; see docs/your-own-task.md. No ROS, and no engine."""

from t09_sim.common.geometry import Pose
from t09_sim.scene.decor import (
    make_bed,
    make_chair,
    make_fridge,
    make_plant,
    make_sofa,
    make_television,
)
from t09_sim.scene.entities import Entity, Friction
from t09_sim.scene.furniture import (
    make_bin,
    make_button,
    make_cabinet,
    make_cupboard,
    make_door,
    make_shelf,
)
from t09_sim.scene.parts import Joint, Part
from t09_sim.scene.room import (
    make_partition,
    make_room,
    make_table,
    paint_area,
    paint_square,
    spot_on,
)
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, JointState, ObjectState, SceneState
from t09_sim.tasks.goal import Goal, Stage
from t09_sim.tasks.judging import START, Failure, Finding, Judge, Milestone
from t09_sim.tasks.loose_things import (
    make_ball,
    make_block,
    make_can,
    make_cart,
    make_carton,
    make_cup,
)
from t09_sim.tasks.may_vary import MayVary
from t09_sim.tasks.protocol import Budget, Forces, Task
from t09_sim.tasks.variations import Draws

__all__ = [
    "START",
    "Budget",
    "Contact",
    "Draws",
    "Entity",
    "Failure",
    "Finding",
    "Forces",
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
    "make_ball",
    "make_bed",
    "make_bin",
    "make_block",
    "make_button",
    "make_cabinet",
    "make_can",
    "make_cart",
    "make_carton",
    "make_chair",
    "make_cup",
    "make_cupboard",
    "make_door",
    "make_fridge",
    "make_partition",
    "make_plant",
    "make_room",
    "make_shelf",
    "make_sofa",
    "make_table",
    "make_television",
    "paint_area",
    "paint_square",
    "spot_on",
]
