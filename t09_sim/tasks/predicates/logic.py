"""What a predicate is, and how several make one."""

from collections.abc import Callable
from dataclasses import dataclass

from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState
from t09_sim.tasks.bodies import MovingBody
from t09_sim.tasks.judging import Failure

Check = Callable[[SceneState], Failure | None]  # None if the condition holds


@dataclass(frozen=True)
class Predicate:
    """`start` gives the check for one episode, which has to be shown every state in order."""

    start: Callable[[Scene], Check]


def all_of(*conditions: Predicate) -> Predicate:
    """The failure is that of the first which does not hold."""
    return _combine(conditions, lambda failures: next(filter(None, failures), None))


def any_of(first: Predicate, *others: Predicate) -> Predicate:
    """The failure has the first one's class, and all their sentences."""

    def choose(failures: list[Failure | None]) -> Failure | None:
        found = [failure for failure in failures if failure]
        if len(found) < len(failures):
            return None
        return Failure(found[0].kind, ", and ".join(failure.detail for failure in found))

    return _combine((first, *others), choose)


def in_order(*conditions: Predicate) -> Predicate:
    """Each has held at some time, and none before the one ahead of it. They need not hold on."""

    def start(scene: Scene) -> Check:
        waiting = [condition.start(scene) for condition in conditions]

        def check(state: SceneState) -> Failure | None:
            while waiting:
                if failure := waiting[0](state):
                    return failure
                waiting.pop(0)
            return None

        return check

    return Predicate(start)


def of_one(thing: str, holds: Callable[[SceneState], bool], kind: str, what: str) -> Predicate:
    def start(scene: Scene) -> Check:
        failure = Failure(kind, f"{MovingBody(scene, thing).words} {what}")
        return lambda state: None if holds(state) else failure

    return Predicate(start)


def _combine(
    conditions: tuple[Predicate, ...], choose: Callable[[list[Failure | None]], Failure | None]
) -> Predicate:
    def start(scene: Scene) -> Check:
        checks = [condition.start(scene) for condition in conditions]
        # All are asked, since one that remembers must not miss a state.
        return lambda state: choose([check(state) for check in checks])

    return Predicate(start)


def saying(condition: Predicate, kind: str, detail: str) -> Predicate:
    """The same condition, with a failure in the task's own words."""
    failure = Failure(kind, detail)
    return _combine((condition,), lambda failures: failure if failures[0] else None)
