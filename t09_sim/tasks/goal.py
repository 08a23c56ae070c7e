"""A judge that is written from predicates."""

from collections.abc import Sequence
from typing import NamedTuple

from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import START, Failure, Finding, Judge, Milestone
from t09_sim.tasks.predicates import Predicate, all_of


class Stage(NamedTuple):
    """A milestone: its name, its points, and what has to hold once to reach it."""

    name: str
    points: float
    condition: Predicate


class Goal(Judge):
    """Success needs every stage to have been reached, in order, and `done` to hold in the end.

    Once one of `always` does not hold, the episode is lost, and the score stays where it is.
    """

    reads_contacts = True

    def __init__(
        self,
        scene: Scene,
        done: Predicate,
        stages: Sequence[Stage] = (),
        always: Sequence[Predicate] = (),
    ) -> None:
        self._rules = all_of(*always).start(scene)
        self._done = done.start(scene)
        self._waiting = [(stage.name, stage.condition.start(scene)) for stage in stages]
        self._reached: list[str] = []
        # No milestone needs a failure class of its own: each `Failure` below brings one.
        self.milestones = [Milestone(stage.name, stage.points, "") for stage in stages]

    def observe(self, state: SceneState) -> Finding:
        if breach := self._rules(state):
            return Finding(breach, is_final=True)
        failure = self._advance(state)
        unfinished = self._done(state)
        failure = failure or unfinished
        return Finding(failure and failure._replace(after=START), tuple(self._reached))

    def _advance(self, state: SceneState) -> Failure | None:
        while self._waiting:
            name, check = self._waiting[0]
            if failure := check(state):
                return failure
            self._reached.append(name)
            self._waiting.pop(0)
        return None
