"""How far a drawer, a door or a button has moved."""

import math
from collections.abc import Callable

from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState
from t09_sim.tasks.bodies import Body
from t09_sim.tasks.judging import Failure
from t09_sim.tasks.predicates.logic import Check, Predicate

_SHUT = 0.0005  # m or rad


def opened(thing: str, amount: float) -> Predicate:
    """Its joint is so far from position 0, or farther."""
    return _of_joint(thing, lambda position: abs(position) >= amount, "not_opened", "only ")


def closed(thing: str, within: float = 0.01) -> Predicate:
    """Its joint is so near to position 0."""
    return _of_joint(thing, lambda position: abs(position) <= within, "not_closed", "still ")


def _of_joint(thing: str, holds: Callable[[float], bool], kind: str, adverb: str) -> Predicate:
    def start(scene: Scene) -> Check:
        body = Body(scene, thing)
        joint = body.entities[0].joint
        if not joint:
            raise ValueError(f"{thing!r} is on no joint")

        def check(state: SceneState) -> Failure | None:
            position = state.joints[thing].position
            if holds(position):
                return None
            amount = f"{abs(position) * 100:.1f} cm"
            if joint.kind == "hinge":
                amount = f"{math.degrees(abs(position)):.0f} degrees"
            is_shut = abs(position) < _SHUT
            return Failure(
                kind, f"{body.words} is {'shut' if is_shut else f'{adverb}{amount} open'}"
            )

        return check

    return Predicate(start)
