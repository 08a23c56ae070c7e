"""What a person would point at in an episode, found in its states and commands, for any task."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from t09_sim.analysis.command_times import CommandTimes
from t09_sim.analysis.object_story import Change, Happening, ObjectStory, hand_on
from t09_sim.common.geometry import Array, norm
from t09_sim.recording.wording import describe_command
from t09_sim.robot.fingers import Fingers
from t09_sim.robot.joints import SIDES
from t09_sim.robot.limits import CMD_VEL
from t09_sim.robot.reports import CommandRecord, Status
from t09_sim.scene.entities import FLOOR
from t09_sim.scene.state import SceneState, is_robot
from t09_sim.tasks.protocol import EpisodeSetup
from t09_sim.tasks.registry import traits_of

COLLISIONS = {
    "obstacle": "The robot walked into something.",
    "body_contact": "The robot's body hit something.",
    "hand_contact": "A hand or an arm hit something.",
    "contact": "A hand, an arm or the body pressed on something.",
}
_CLOSED, _OPEN, _CLOSING_STEPS = 0.6, 0.4, 8
_OPENING, _OPENING_TIME = 0.1, 2.0  # a closure that falls by so much within so many s lets go
_SAME_COLLISION_TIME = 3.0  # s
_GRASPING_DISTANCE = 0.25  # m from a palm
_MANY_REJECTIONS = 3


@dataclass(frozen=True)
class Incident:
    """One thing that went wrong, in one sentence."""

    step: int
    event: str
    text: str
    index: int = 0  # of the command that ran; 0 for setpoints, or between commands
    command: str = ""


class IncidentFinder:
    """Takes an episode's states in order, and then its commands."""

    def __init__(self, setup: EpisodeSetup) -> None:
        self.stories: dict[str, ObjectStory] = {}
        self._setup, self._found = setup, list[Incident]()
        self._traits = traits_of(setup.task)
        self._name_of = partial(self._traits.name_thing, setup.scene)
        self._loose = [entity.name for entity in setup.scene.free]
        self._carriers = {it.name for it in setup.scene.moving if it.parts or it.joint}
        self._rate = setup.config.task.timing.action_rate
        self._hands = {side: Fingers(setup.config.robot, side) for side in SIDES}
        self._steps_closed = dict.fromkeys(SIDES, 0)
        self._steps_meant_to_touch: set[int] = set()
        self._driven_into_at: int | None = None

    def observe(self, state: SceneState) -> None:
        setup, step = self._setup, state.step
        if not state.physics_ok:
            return self._note_once(Incident(step, "physics", "The physics became unstable."))
        if state.fallen:
            return self._note_once(Incident(step, "fall", "The robot fell."))
        if 0 < setup.steps_max <= state.steps_used:
            self._note_once(Incident(step, "budget", f"All {setup.steps_max} steps are used up."))
        for side, fingers in self._hands.items():
            self._follow_hand(state, side, fingers.closure(state.joint_positions))
        if any(state.objects[name].in_hand for name in state.joints):
            self._steps_meant_to_touch.add(step)
        for name in self._loose:
            thing = state.objects[name]
            if name not in self.stories:
                self.stories[name] = ObjectStory(thing)
            self.stories[name].follow(
                thing, step, rides=not self._carriers.isdisjoint(thing.contacts)
            )
            if self.stories[name].is_carried and not all(map(is_robot, thing.contacts)):
                self._steps_meant_to_touch.add(step)
        return None

    def note_driving_into(self, step: int) -> None:
        """An obstacle has stopped a walk by `cmd_vel`, which has no feedback to say so."""
        before, self._driven_into_at = self._driven_into_at, step
        if before is None or step - before > _SAME_COLLISION_TIME * self._rate:
            self._found.append(Incident(step, "collision", COLLISIONS["obstacle"], 0, CMD_VEL))

    def finish(self, commands: Sequence[CommandRecord]) -> list[Incident]:
        times, found = CommandTimes(commands), list(self._found)
        for name, story in self.stories.items():
            told = (self.tell(name, happening, times) for happening in story.happenings)
            found += [incident for incident in told if incident.event]
        found = [_during(times.at(each.step), each) for each in found]
        found += [*self._find_collisions(commands), *self._find_rejections(commands)]
        return sorted(found, key=lambda incident: incident.step)

    def tell(self, name: str, happening: Happening, times: CommandTimes) -> Incident:
        """Its `event` is empty if there is nothing wrong with it."""
        scene, step, side = self._setup.scene, happening.step, happening.side
        thing, height = self._name_of(name), _describe_height(self._setup, name, happening.position)
        if happening.change is Change.KNOCKED:
            text = f"The {thing} was knocked away{_name_part(happening)}."
            return Incident(step, "knocked_away", text)
        if happening.change is Change.PICKED_UP:
            text = f"The {side} hand picked up the {thing}"
            if name == scene.subject or not self._traits.moves_only_subject:
                return Incident(step, "", f"{text}.")
            wanted = self._name_of(scene.subject)
            wanted = "one that was asked for" if wanted == thing else wanted
            return Incident(step, "wrong_object", f"{text}, and not the {wanted}.")
        lets_go = self._was_told_to_open(side, step, times)
        if happening.change is Change.PUT_DOWN and lets_go:
            return Incident(step, "", f"The {side} hand put the {thing} down.")
        if happening.change is Change.PUT_DOWN:
            return Incident(step, "slipped", f"The {thing} slid out of the closed {side} hand.")
        if lets_go:
            text = f"The {side} hand let go of the {thing} {height}, and it fell."
            return Incident(step, "dropped", text)
        return Incident(step, "slipped", f"The {thing} slipped out of the {side} hand, {height}.")

    def _was_told_to_open(self, side: str, step: int, times: CommandTimes) -> bool:
        """The fingers themselves cannot tell: they still lag behind when a thing falls."""
        recent = []
        for given_at, closure in times.closures(side, step, self._setup.config.robot):
            recent.append(closure)
            if given_at < step - _OPENING_TIME * self._rate:
                break
        return not recent or recent[0] < _OPEN or recent[0] < max(recent) - _OPENING

    def _note_once(self, incident: Incident) -> None:
        if all(each.event != incident.event for each in self._found):
            self._found.append(incident)

    def _follow_hand(self, state: SceneState, side: str, closure: float) -> None:
        if closure < _OPEN:
            self._steps_closed[side] = 0
        elif closure > _CLOSED:
            touches = any(hand_on(thing).startswith(side) for thing in state.objects.values())
            self._steps_closed[side] += _CLOSING_STEPS + 1 if touches else 1
            if self._steps_closed[side] == _CLOSING_STEPS and self._meant_to_grasp(state, side):
                text = f"The {side} hand closed on nothing{self._describe_miss(state, side)}."
                self._found.append(Incident(state.step - _CLOSING_STEPS + 1, "empty_grasp", text))

    def _meant_to_grasp(self, state: SceneState, side: str) -> bool:
        """Far from all loose things it is a fist, unless the task has no use for one."""
        palm = state.left_palm if side == "left" else state.right_palm
        gaps = (norm(state.objects[it].pose.position - palm.position) for it in self._loose)
        return self._traits.moves_only_subject or any(gap < _GRASPING_DISTANCE for gap in gaps)

    def _describe_miss(self, state: SceneState, side: str) -> str:
        subject = self._setup.scene.subject
        if subject not in self._loose:
            return ""
        miss = distance_to_grasp(self._setup, state, side)
        return f", {miss * 100:.0f} cm from the {self._name_of(subject)}"

    def _find_collisions(self, commands: Iterable[CommandRecord]) -> Iterator[Incident]:
        for reason, run in groupby(commands, _collision_of):
            if reason:
                first = next(run)
                steps = range(first.start_step, first.end_step + 1)
                # That is how a thing is put down, and how a drawer is pulled.
                is_meant = not self._steps_meant_to_touch.isdisjoint(steps)
                if reason in ("obstacle", "body_contact") or not is_meant:
                    yield _during(first, Incident(first.end_step, "collision", COLLISIONS[reason]))

    def _find_rejections(self, commands: Iterable[CommandRecord]) -> Iterator[Incident]:
        most = self._setup.commands_max
        for status, group in groupby(commands, lambda record: record.feedback.status):
            run = list(group)
            if status == Status.REJECTED and len(run) >= _MANY_REJECTIONS:
                text = f"{len(run)} commands in a row were rejected: {run[0].feedback.message}."
                yield _during(run[0], Incident(run[0].start_step, "rejections", text))
            for last in (record for record in run if most and record.index == most):
                text = f"All {most} commands are used up."
                yield _during(last, Incident(last.end_step, "budget", text))


def distance_to_grasp(setup: EpisodeSetup, state: SceneState, side: str) -> float:
    """From the spot in which that hand holds a thing, to the subject."""
    palm = state.left_palm if side == "left" else state.right_palm
    x, y, z = setup.config.robot.grasp.point
    spot = palm.apply((x, -y if side == "left" else y, z))
    return norm(setup.scene.locate_subject(state) - spot)


def _collision_of(record: CommandRecord) -> str:
    """An episode's end can be given any reason, and is no collision."""
    feedback = record.feedback
    return (
        feedback.reason if feedback.reason in COLLISIONS and feedback.status != Status.ENDED else ""
    )


def _describe_height(setup: EpisodeSetup, name: str, position: Array) -> str:
    """Of a thing's underside, above what it would land on."""
    scene = setup.scene
    fixed = (each for each in scene.entities if each.solid and not each.is_moving)
    below = [it for it in fixed if it.outside_by(position) <= 0 and it.surface[2] < position[2]]
    ground = max(below, key=lambda each: each.surface[2], default=scene[FLOOR])
    gap = position[2] - scene[name].extent[2] / 2 - ground.surface[2]
    words = traits_of(setup.task).name_thing(scene, ground.name)
    return f"{max(gap, 0) * 100:.0f} cm above the {words}"


def _name_part(happening: Happening) -> str:
    if "ankle" in happening.link:
        return f" by the {happening.side} foot"
    return f" by the {happening.side} hand" if "_hand_" in happening.link else ""


def _during(record: CommandRecord | None, incident: Incident) -> Incident:
    if record is None:
        return incident
    return replace(incident, index=record.index, command=describe_command(record.command_json))
