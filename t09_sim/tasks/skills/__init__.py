"""What solvers are written from. Each skill takes a `Robot` that may call `truth()`.

They use the commands that any agent has. Metres and radians, in the world frame.
"""

from t09_sim.tasks.skills.basics import GiveUpError, Robot, Sight
from t09_sim.tasks.skills.grasping import free_spot, pick, place, put_into
from t09_sim.tasks.skills.hauling import carry, push_into
from t09_sim.tasks.skills.hints import (
    CARRY_HINT,
    CART_HINT,
    FIST_HINT,
    FLOOR_GRASP_HINT,
    HANDLE_HINT,
    SIDE_GRASP_HINT,
    TOP_GRASP_HINT,
)
from t09_sim.tasks.skills.operating import pull, push
from t09_sim.tasks.skills.pressing import press
from t09_sim.tasks.skills.walking import push_through, walk_near, walk_over, walk_to

__all__ = [
    "CARRY_HINT",
    "CART_HINT",
    "FIST_HINT",
    "FLOOR_GRASP_HINT",
    "HANDLE_HINT",
    "SIDE_GRASP_HINT",
    "TOP_GRASP_HINT",
    "GiveUpError",
    "Robot",
    "Sight",
    "carry",
    "free_spot",
    "pick",
    "place",
    "press",
    "pull",
    "push",
    "push_into",
    "push_through",
    "put_into",
    "walk_near",
    "walk_over",
    "walk_to",
]
