"""A user's judge: checked before the episode, and kept from changing what it is shown."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from numbers import Real

from t09_sim.common.errors import InputError, shorten
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Finding, Judge, Milestone
from t09_sim.tasks.user_code import implements


class UserJudge(Judge):
    """Raises InputError, which begins with `place`, if the judge could give an untrue score."""

    def __init__(self, judge: Judge, place: str) -> None:
        if not implements(judge, "observe", Judge):
            raise InputError(f"{place}: the judge has no method observe")
        self._judge = judge
        self.reads_contacts = bool(getattr(judge, "reads_contacts", Judge.reads_contacts))
        self._copy_attributes()
        if problem := next(_find_problems(self.milestones, self.success_points), None):
            raise InputError(f"{place}: {problem}")

    def observe(self, state: SceneState) -> Finding:
        # Over ROS a judge has a copy of its own, so it has one on every route.
        if not self.reads_contacts:
            state = replace(state, robot_contacts=None)
        finding = self._judge.observe(deepcopy(state))
        self._copy_attributes()
        if problem := next(_find_problems(self.milestones, self.success_points), None):
            raise ValueError(problem)
        return finding

    def _copy_attributes(self) -> None:
        """It need not inherit them, and may change them as it goes."""
        self.milestones = getattr(self._judge, "milestones", Judge.milestones)
        self.success_points = getattr(self._judge, "success_points", Judge.success_points)
        self.success_detail = str(getattr(self._judge, "success_detail", Judge.success_detail))


def _are_points(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf


def _find_problems(milestones: object, success_points: float) -> Iterator[str]:
    """Later checks rely on earlier ones, so only the first is to be taken."""
    if not _are_points(success_points):
        yield f"success_points has to be a number from 0 up, not {shorten(success_points)}"
    if not isinstance(milestones, Sequence):
        yield f"the judge's milestones have to be a list, not {shorten(milestones)}"
        return
    for each in milestones:
        name, points, failure = (getattr(each, field, None) for field in Milestone._fields)
        if not isinstance(name, str) or not isinstance(failure, str):
            yield f"a milestone has to be a Milestone(text, number, text), not {shorten(each)}"
        if not _are_points(points):
            yield f"the milestone {name!r} has {shorten(points)} points; give a number from 0 up"
    for name, count in Counter(each.name for each in milestones).items():
        if count > 1:
            yield f"two milestones are named {name!r}"
    total = math.fsum(each.points for each in milestones)
    if total > success_points and not math.isclose(total, success_points):
        yield (
            f"the milestones add up to {total:g} points, so a failure could score more than the "
            f"{success_points:g} of a success"
        )
