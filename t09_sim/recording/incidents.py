"""What a person would point at in an episode, found in its states and commands, for any task."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from t09_sim.common.geometry import norm
from t09_sim.recording.wording import describe_command
from t09_sim.robot.fingers import Fingers
from t09_sim.robot.joints import SIDES
from t09_sim.robot.reports import CommandRecord
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.tasks.protocol import PICK_BALL, EpisodeSetup

_CLOSED, _OPEN, _CLOSING_STEPS = 0.6, 0.4, 8
_SURE_STEPS = 4  # for which a contact has to hold, or to be gone; engines miss single ones
_STILL, _KNOCKED, _FALLEN = 0.005, 0.08, 0.05  # m
_SLOW = 0.01  # m/s
_MANY_REJECTIONS = 3
_COLLISIONS = {
    "obstacle": "The robot walked into something.",
    "body_contact": "The robot's body hit something.",
    "hand_contact": "A hand or an arm hit something.",
    "contact": "A hand, an arm or the body pressed on something.",
}


@dataclass(frozen=True)
class Incident:
    """One thing that went wrong, in one sentence."""

    step: int
    event: str
    text: str
    index: int = 0  # of the command that ran; 0 for setpoints, or between commands
    command: str = ""


def _is_robot(contact: str) -> bool:
    return contact.endswith("_link") or contact == "pelvis"


def _hand_on(thing: ObjectState) -> str | None:
    return next((name.partition("_")[0] for name in thing.contacts if "_hand_" in name), None)


class _ObjectStory:
    """Follows one free entity, which is "resting", "carried", "released" or "rolling"."""

    def __init__(self, title: str, is_wanted: bool, start: ObjectState) -> None:
        self._title, self._is_wanted = title, is_wanted
        self._phase, self._since, self._place = "resting", 0, start.pose.position
        self._steps_held, self._side, self._cause, self._was_closed = 0, "", "", False

    @property
    def is_carried(self) -> bool:
        return self._phase in ("carried", "released")

    def follow(self, thing: ObjectState, step: int, closures: dict[str, float]) -> Incident | None:
        position, side = thing.pose.position, _hand_on(thing)
        hangs = side and all(map(_is_robot, thing.contacts))
        self._steps_held = self._steps_held + 1 if hangs else 0
        if side and (self._steps_held >= _SURE_STEPS or self.is_carried):
            is_new = not self.is_carried
            self._phase, self._since, self._place, self._side = "carried", step, position, side
            if is_new and not self._is_wanted:
                return Incident(step, "wrong_object", f"The {side} hand picked up {self._title}.")
        elif self.is_carried:
            if self._phase == "carried":
                self._phase, self._was_closed = "released", closures[self._side] > _CLOSED
            return self._follow_release(thing, step)
        elif self._phase == "resting":
            return self._follow_rest(thing, step)
        elif norm(thing.velocity) < _SLOW:
            self._rest(thing, step)
        return None

    def _follow_release(self, thing: ObjectState, step: int) -> Incident | None:
        if self._place[2] - thing.pose.position[2] > _FALLEN:
            self._phase, where = "rolling", f"{self._place[2]:.2f} m above the floor"
            if self._was_closed:
                text = f"{self._title} slipped out of the {self._side} hand, {where}."
                return Incident(self._since + 1, "slipped", text[0].upper() + text[1:])
            text = f"The {self._side} hand let go of {self._title} {where}, and it fell."
            return Incident(self._since + 1, "dropped", text)
        if step - self._since > _SURE_STEPS:
            self._rest(thing, step)
        return None

    def _follow_rest(self, thing: ObjectState, step: int) -> Incident | None:
        moved = math.dist(thing.pose.position, self._place)
        touched = next(filter(_is_robot, thing.contacts), "")
        if moved < _STILL:
            self._since, self._cause = step, touched
        elif moved > _KNOCKED and not thing.in_hand:
            self._phase, side = "rolling", self._cause.partition("_")[0]
            part = "foot" if "ankle" in self._cause else "hand" if "_hand_" in self._cause else ""
            title = self._title[0].upper() + self._title[1:]
            text = f"{title} was knocked away{f' by the {side} {part}' * bool(part)}."
            return Incident(self._since + 1, "knocked_away", text)
        elif norm(thing.velocity) < _SLOW and not touched:
            self._rest(thing, step)
        self._cause = self._cause or touched
        return None

    def _rest(self, thing: ObjectState, step: int) -> None:
        self._phase, self._since, self._place = "resting", step, thing.pose.position
        self._cause = ""


class IncidentFinder:
    """Takes an episode's states in order, and then its commands."""

    def __init__(self, setup: EpisodeSetup) -> None:
        self._setup, self._found = setup, list[Incident]()
        self._hands = {side: Fingers(setup.config.robot, side) for side in SIDES}
        self._steps_closed = dict.fromkeys(SIDES, 0)
        self._stories: dict[str, _ObjectStory] = {}
        self._steps_setting_down: set[int] = set()
        self._subject = f"the {setup.scene.facts.get('ball_noun', setup.scene.subject)}"

    def observe(self, state: SceneState) -> None:
        setup, step = self._setup, state.step
        if not state.physics_ok:
            return self._note_once(Incident(step, "physics", "The physics became unstable."))
        if state.fallen:
            return self._note_once(Incident(step, "fall", "The robot fell."))
        if 0 < setup.steps_max <= state.steps_used:
            self._note_once(Incident(step, "budget", f"All {setup.steps_max} steps are used up."))
        closures = {side: it.closure(state.joint_positions) for side, it in self._hands.items()}
        for side, closure in closures.items():
            self._follow_hand(state, side, closure)
        for name, thing in state.objects.items():
            if name not in self._stories:
                is_subject = name == setup.scene.subject
                title = self._subject if is_subject else f"another object ({name})"
                is_wanted = is_subject or setup.task != PICK_BALL  # it may move several things
                self._stories[name] = _ObjectStory(title, is_wanted, thing)
            if incident := self._stories[name].follow(thing, step, closures):
                self._found.append(incident)
            if self._stories[name].is_carried and not all(map(_is_robot, thing.contacts)):
                self._steps_setting_down.add(step)
        return None

    def finish(self, commands: Sequence[CommandRecord]) -> list[Incident]:
        moving = [record for record in commands if record.feedback.steps]
        ends = [record.start_step + record.feedback.steps for record in moving]
        found = []
        for incident in self._found:
            at = bisect_left(ends, incident.step)
            is_during = at < len(moving) and moving[at].start_step < incident.step
            found.append(_during(moving[at], incident) if is_during else incident)
        found += [*self._find_collisions(commands), *self._find_rejections(commands)]
        return sorted(found, key=lambda incident: incident.step)

    def _note_once(self, incident: Incident) -> None:
        if all(each.event != incident.event for each in self._found):
            self._found.append(incident)

    def _follow_hand(self, state: SceneState, side: str, closure: float) -> None:
        if closure < _OPEN:
            self._steps_closed[side] = 0
        elif closure > _CLOSED:
            touches = any(_hand_on(thing) == side for thing in state.objects.values())
            self._steps_closed[side] += _CLOSING_STEPS + 1 if touches else 1
            if self._steps_closed[side] == _CLOSING_STEPS:
                palm = state.left_palm if side == "left" else state.right_palm
                x, y, z = self._setup.config.robot.grasp.ball_in_palm
                spot = palm.apply((x, -y if side == "left" else y, z))
                miss = norm(state.objects[self._setup.scene.subject].pose.position - spot)
                text = (
                    f"The {side} hand closed on nothing, {miss * 100:.0f} cm from {self._subject}."
                )
                self._found.append(Incident(state.step - _CLOSING_STEPS + 1, "empty_grasp", text))

    def _find_collisions(self, commands: Iterable[CommandRecord]) -> Iterator[Incident]:
        for reason, run in groupby(commands, lambda record: record.feedback.reason):
            if reason in _COLLISIONS:
                first = next(run)
                steps = range(first.start_step, first.start_step + first.feedback.steps + 1)
                # Lowering a thing until it touches is how the manual puts it down.
                if reason in ("obstacle", "body_contact") or self._steps_setting_down.isdisjoint(
                    steps
                ):
                    yield _during(first, Incident(steps[-1], "collision", _COLLISIONS[reason]))

    def _find_rejections(self, commands: Iterable[CommandRecord]) -> Iterator[Incident]:
        most = self._setup.commands_max
        for status, group in groupby(commands, lambda record: record.feedback.status):
            first, *rest = run = list(group)
            if status == "rejected" and len(rest) + 1 >= _MANY_REJECTIONS:
                text = f"{len(run)} commands in a row were rejected: {first.feedback.message}."
                yield _during(first, Incident(first.start_step, "rejections", text))
            for last in (record for record in run if most and record.index == most):
                end = last.start_step + last.feedback.steps
                yield _during(last, Incident(end, "budget", f"All {most} commands are used up."))


def _during(record: CommandRecord, incident: Incident) -> Incident:
    return replace(incident, index=record.index, command=describe_command(record.command_json))


def find_incidents(
    setup: EpisodeSetup, states: Iterable[SceneState], commands: Sequence[CommandRecord]
) -> list[Incident]:
    finder = IncidentFinder(setup)
    for state in states:
        finder.observe(state)
    return finder.finish(commands)


def turning_point(incidents: Sequence[Incident], milestones: dict[str, int]) -> Incident | None:
    """Where a failed episode went wrong: the first incident since it last made progress."""
    since = max(milestones.values(), default=0)
    falls = [each for each in incidents if each.event in ("fall", "physics")]
    later = [each for each in incidents if each.step >= since and each.event != "budget"]
    budget = [each for each in incidents if each.event == "budget"]
    return next(iter([*falls, *later, *budget]), None)
