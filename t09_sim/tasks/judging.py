"""Turns what a task's judge finds in each state into the episode's verdict."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from enum import auto
from typing import NamedTuple, Protocol

import numpy as np

from t09_sim.common.errors import describe_crash
from t09_sim.common.words import Word
from t09_sim.scene.state import EndReason, SceneState

START = "start"  # a milestone that every episode has reached


class Milestone(NamedTuple):
    """A link in the chain of partial credit, and the failure class of stopping short of it."""

    name: str
    points: float
    failure: str


class Failure(NamedTuple):
    """Why a state is no success: a class such as "dropped", and a sentence for people."""

    kind: str
    detail: str
    after: str = ""  # the class counts once this milestone is reached; by default, the last one


@dataclass(frozen=True)
class Finding:
    """What a judge sees in one state."""

    failure: Failure | None  # None if the task is done in this state
    milestones: Container[str] = ()  # those that hold in it
    strict: bool = True  # whether a success in it is a clean one; it never changes the score
    is_final: bool = False  # the failure cannot be mended, so the score stops where it is


class Judge(Protocol):
    """The part of judging that is a task's own."""

    milestones: Sequence[Milestone] = ()  # each counts only after the one before
    success_points: float = 100.0
    success_detail: str = "the task is done"
    reads_contacts: bool = False  # only then does a state that it is shown have `robot_contacts`

    def observe(self, state: SceneState) -> Finding:
        """Called for each step in order, until the robot falls or the physics fails."""


class Outcome(Word):
    """Whether an episode has a score."""

    RUNNING = auto()
    JUDGED = auto()
    ERROR = auto()


@dataclass(frozen=True)
class Verdict:
    """An episode's score so far, or in the end; see `t09_msgs/Score`."""

    step: int = 0
    outcome: str = Outcome.RUNNING
    success: bool = False
    strict: bool = False
    score: float | None = 0.0
    milestones: dict[str, int] = field(default_factory=dict)  # name: step
    failure: str | None = None
    detail: str = ""

    @property
    def final(self) -> bool:
        return self.outcome != Outcome.RUNNING

    def as_error(self, cause: str) -> "Verdict":
        return replace(self, outcome=Outcome.ERROR, score=None, failure="error", detail=cause)


class Scorer:
    """Applies the rules that all tasks share. Success has to hold for the last `final_steps`."""

    def __init__(self, judge: Judge, final_steps: int) -> None:
        self._judge, self._final_steps = judge, final_steps
        self.verdict = Verdict()
        self.last_state: SceneState | None = None
        self._stopped: Failure | None = None
        self._final_failure: Failure | None = None
        self._final_steps_seen = 0
        self._steps_of_success = self._strict_steps = 0  # in a row, up to the last state

    @property
    def has_succeeded(self) -> bool:
        """Whether success has held for as long as it has to at the end."""
        return self._steps_of_success >= self._final_steps and not self._stopped

    @property
    def is_frozen(self) -> bool:
        """Whether nothing can change the score any more."""
        return bool(self._stopped) or self.verdict.final

    def observe(self, state: SceneState) -> Verdict:
        if self.verdict.final:
            return self.verdict
        expected = 0 if self.last_state is None else self.last_state.step + 1
        if state.step != expected:
            return self.abort(f"step {expected} is missing from the stream; got step {state.step}")
        self.last_state, self.verdict = state, replace(self.verdict, step=state.step)
        if state.error:
            return self.abort(state.error)
        self._stopped = self._stopped or _find_mishap(state)
        # One that ends by its success has had its last second already.
        is_cut_short = state.end and self._final_steps_seen + 1 < self._final_steps
        ends_by_success = (
            is_cut_short and state.end_reason == EndReason.SUCCESS and not self._stopped
        )
        if ends_by_success:
            state = replace(state, end=False, end_reason="")
            self._final_steps_seen = self._final_steps
        if not self._stopped:
            try:
                self._follow(self._judge.observe(state), state)
            except (Exception, SystemExit) as error:
                return self.abort(f"the judge failed at step {state.step}: {describe_crash(error)}")
        if ends_by_success and not self.has_succeeded:
            return self.abort("the episode ended as a success, but its judge sees none")
        return self._conclude() if self.last_state.end else self.verdict

    def abort(self, cause: str) -> Verdict:
        """Give up without a score: what happened is not known."""
        if not self.verdict.final:
            self.verdict = self.verdict.as_error(cause)
        return self.verdict

    def _follow(self, finding: Finding, state: SceneState) -> None:
        if not isinstance(finding, Finding) or not isinstance(finding.failure, Failure | None):
            raise TypeError(
                f"observe has to return a Finding with a Failure or None, not {finding}"
            )
        if finding.failure and not all(isinstance(part, str) for part in finding.failure):
            raise TypeError(f"a Failure is made of texts, not {finding.failure}")
        if finding.is_final and finding.failure:
            self._stopped = finding.failure
            return
        self._steps_of_success = 0 if finding.failure else self._steps_of_success + 1
        self._strict_steps = self._strict_steps + 1 if finding.strict else 0
        chain = self._judge.milestones
        for link in chain[len(self.verdict.milestones) :]:
            if link.name not in finding.milestones:
                break
            reached = {**self.verdict.milestones, link.name: state.step}
            score = math.fsum(each.points for each in chain[: len(reached)])
            self.verdict = replace(self.verdict, milestones=reached, score=score)
        if state.end_reason:
            self._final_steps_seen += 1
            self._final_failure = self._final_failure or finding.failure

    def _conclude(self) -> Verdict:
        judge, seen = self._judge, self._final_steps_seen
        if not self._stopped and seen < self._final_steps:
            needed = self._final_steps
            return self.abort(f"the stream ended after {seen} of the last {needed} steps")
        verdict = replace(self.verdict, outcome=Outcome.JUDGED)
        failure = self._stopped or self._final_failure
        if failure:
            missing = judge.milestones[len(verdict.milestones) :]
            is_short = (
                missing and not self._stopped and failure.after not in (START, *verdict.milestones)
            )
            kind = missing[0].failure if is_short else failure.kind
            self.verdict = replace(verdict, failure=kind, detail=failure.detail)
        else:
            won = replace(verdict, success=True, strict=self._strict_steps >= seen)
            self.verdict = replace(
                won, score=float(judge.success_points), detail=judge.success_detail
            )
        return self.verdict


def _find_mishap(state: SceneState) -> Failure | None:
    parts = [state.pelvis.position]
    for each in state.objects.values():
        parts += [each.pose.position, each.velocity, each.spin]
    if not state.physics_ok or not np.isfinite(np.concatenate(parts)).all():
        return Failure("physics_error", f"the physics went wrong at step {state.step}")
    return Failure("fell", f"the robot fell at step {state.step}") if state.fallen else None
