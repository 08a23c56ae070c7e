"""Conditions on a scene's state, from which a task's goal is written.

A thing is named as an entity is, or by the name that several are `part_of`. Metres and radians.
"""

from t09_sim.tasks.predicates.handling import (
    held,
    lifted,
    off,
    put_down,
    released,
    touched,
    touching_nothing,
)
from t09_sim.tasks.predicates.joints import closed, opened
from t09_sim.tasks.predicates.logic import Predicate, all_of, any_of, in_order, saying
from t09_sim.tasks.predicates.places import (
    HAND,
    ROBOT,
    at_rest,
    inside,
    near,
    on,
    over,
    standing,
    upright,
    within,
)

__all__ = [
    "HAND",
    "ROBOT",
    "Predicate",
    "all_of",
    "any_of",
    "at_rest",
    "closed",
    "held",
    "in_order",
    "inside",
    "lifted",
    "near",
    "off",
    "on",
    "opened",
    "over",
    "put_down",
    "released",
    "saying",
    "standing",
    "touched",
    "touching_nothing",
    "upright",
    "within",
]
