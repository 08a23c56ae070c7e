"""Why an episode failed. The terminal, the report and the 3D view all show what is found here.

It names a cause only where the states show one. Otherwise it says how far the episode got and how
it ended, and blames no command.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from t09_sim.analysis.command_times import CommandTimes
from t09_sim.analysis.incidents import (
    COLLISIONS,
    Incident,
    IncidentFinder,
    distance_to_grasp,
)
from t09_sim.analysis.object_story import Change, Happening
from t09_sim.common.errors import InputError
from t09_sim.common.files import read_end, read_json
from t09_sim.common.geometry import Array
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import naming_damage
from t09_sim.recording.wording import printable
from t09_sim.robot.joints import SIDES
from t09_sim.robot.limits import CMD_VEL
from t09_sim.robot.reports import CommandRecord, Status
from t09_sim.scene.entities import FLOOR, Entity
from t09_sim.scene.state import EndReason
from t09_sim.tasks.judging import Outcome
from t09_sim.tasks.registry import traits_of

_NEAR_MISS = 0.3  # m; a hand that closes farther away was not trying to grasp it
_BESIDE = 0.5  # m from the pelvis, seen from above
_MANY_COLLISIONS = 3
_LOST = ("dropped", "slipped", "knocked_away")
_ENDINGS = {
    "done": "the agent finished",
    "agent_exited": "the agent exited",
    "agent_crashed": "the agent crashed",
    "episode_timeout": "its time ran out",
    "budget": "its steps ran out",
    "idle_timeout": "the agent fell silent",
}


@dataclass(frozen=True)
class Diagnosis:
    """An episode's incidents; and if it failed, what is known of why."""

    incidents: list[Incident]
    text: str = ""  # empty unless it is a judged failure
    step: int = 0  # where to look: the cause, or else the last progress
    is_cause: bool = False
    index: int = 0  # of the command that is the cause, if it has a number


def diagnose(stored: StoredEpisode) -> Diagnosis:
    """Raises InputError if its files are damaged."""
    with naming_damage(stored.path):
        finder = IncidentFinder(stored.setup)
        for state in stored.states:
            finder.observe(state)
        incidents = [*finder.finish(stored.commands), *_read_driving_collisions(stored.path)]
        incidents.sort(key=lambda incident: incident.step)
        result = stored.result
        if result is None or result["outcome"] != Outcome.JUDGED:
            return Diagnosis(incidents)
        if not any(state.end for state in stored.states[-1:]):
            raise InputError(f"{stored.path / 'states.jsonl'} does not hold the whole episode")
        if result["success"]:
            return Diagnosis(incidents)
        return _Failure(stored, finder, incidents).diagnose()


class _Failure:
    def __init__(
        self, stored: StoredEpisode, finder: IncidentFinder, incidents: list[Incident]
    ) -> None:
        self._stored, self._finder, self._incidents = stored, finder, incidents
        self._scene, self._result = stored.setup.scene, stored.result or {}
        self._traits = traits_of(stored.setup.task)
        self._times = CommandTimes(stored.commands)
        self._progress: int = max(self._result["milestones"].values(), default=0)
        story = finder.stories.get(self._scene.subject)
        self._happenings = story.happenings if story else []
        self._is_held = bool(story and story.is_carried)

    def diagnose(self) -> Diagnosis:
        cause = (
            self._find_mishap()
            or self._find_wrong_object()
            or self._find_loss()
            or self._find_missed_grasp()
            or self._find_dead_end()
        )
        if cause is None:
            return Diagnosis(self._incidents, self._describe_standstill(), self._progress)
        index = cause.index or self._index_at(cause.step)
        moment = f"command {index}" if index else self._name_moment(cause.step)
        text = f"At {moment}: {cause.text}{self._last_words()}"
        return Diagnosis(self._incidents, text, cause.step, is_cause=True, index=index)

    def _find_mishap(self) -> Incident | None:
        for incident in self._incidents:
            if incident.event == "physics":
                return incident
            if incident.event == "fall":
                return replace(
                    incident, text=f"The robot fell{self._name_neighbour([incident.step])}."
                )
        return None

    def _find_wrong_object(self) -> Incident | None:
        if self._result["failure"] != "wrong_object":
            return None
        return next((each for each in self._incidents if each.event == "wrong_object"), None)

    def _find_loss(self) -> Incident | None:
        """How the subject last left a hand, if it then ended up away from its destination."""
        changes = [each for each in self._happenings if each.change is not Change.KNOCKED]
        if self._is_held or not changes or not self._scene.destination:
            return None
        loss, knocks = changes[-1], self._happenings[self._happenings.index(changes[-1]) + 1 :]
        last = self._stored.states[-1]
        if self._has_arrived(
            self._scene.locate_subject(last), last.step
        ) or not self._decides_the_task(loss):
            return None
        for knock in knocks:
            if self._has_arrived(knock.position, knock.step):
                return self._tell(knock, f" It had been on the {self._destination}.")
        return self._tell(loss, self._describe_place(loss) + self._describe_lead_up(loss))

    def _decides_the_task(self, loss: Happening) -> bool:
        """Where several things move, putting the subject down can be a step on the way."""
        return self._traits.moves_only_subject or loss.step >= self._progress

    def _find_missed_grasp(self) -> Incident | None:
        """The last try at a subject that was never picked up."""
        is_loose = self._scene.subject in self._finder.stories
        if not is_loose or any(each.change is Change.PICKED_UP for each in self._happenings):
            return None
        tries = [
            each for each in self._incidents if each.event == "empty_grasp" and self._is_near(each)
        ]
        tries += [self._tell(knock) for knock in self._happenings if "_hand_" in knock.link]
        last = max(tries, key=lambda incident: incident.step, default=None)
        return last if last and last.step >= self._progress else None

    def _find_dead_end(self) -> Incident | None:
        """Rejections after which no command ran any more."""
        last_step = self._result["steps"]
        after_last_move = (it for it in self._stored.commands if it.start_step == last_step)
        first = next(after_last_move, None)
        if first is None or first.feedback.reason == "budget":
            return None
        rejections = (each for each in self._incidents if each.event == "rejections")
        return next((each for each in rejections if each.step == last_step), None)

    def _describe_standstill(self) -> str:
        start = "No milestone was reached"
        if self._result["milestones"]:
            start = f"No progress after {self._name_moment(self._progress)}"
        said = [f"{start}; {self._describe_ending()}."]
        later = [record for record in self._stored.commands if record.start_step >= self._progress]
        stopped = [record for record in later if _is_collision(record)]
        if len(stopped) >= _MANY_COLLISIONS:
            where = self._name_neighbour([record.end_step for record in stopped])
            said.append(
                f"A contact stopped {len(stopped)} of the last {len(later)} commands{where}."
            )
        for incident in self._incidents:
            if (
                incident.event in _LOST
                and incident.step >= self._progress
                and self._is_about_subject(incident)
            ):
                said.append(f"At {self._name_moment(incident.step)}: {incident.text}")
                break
        if self._is_held:
            thing = self._traits.name_thing(self._scene, self._scene.subject)
            side = self._happenings[-1].side
            said.append(f"In the end, the {side} hand was holding the {thing}.")
        return " ".join(said) + self._last_words()

    def _describe_ending(self) -> str:
        setup, result = self._stored.setup, self._result
        moment = self._name_moment(result["steps"])
        if 0 < setup.steps_max <= result["steps"]:
            return f"the steps ran out at {self._name_moment(setup.steps_max)}"
        if 0 < setup.commands_max <= result["commands"]:
            return f"all {setup.commands_max} commands were used up"
        ending = _ENDINGS.get(result["end_reason"], f"it was ended ({result['end_reason']})")
        return f"{ending} after {moment}" if result["steps"] else f"{ending} without a move"

    def _describe_place(self, loss: Happening) -> str:
        outside = self._destination_at(loss.step).outside_by(loss.position)
        if outside <= 0:
            return f" It was over the {self._destination} then, but did not stay there."
        distance = f"{outside * 100:.1f} cm" if outside < 1 else f"{outside:.1f} m"
        return f" It was {distance} outside the {self._destination} then."

    def _describe_lead_up(self, loss: Happening) -> str:
        """What the last move before a release had said of itself."""
        release = self._times.at(loss.step)
        before = self._times.at(release.start_step) if release else None
        if before and before.index and before.feedback.status == Status.UNREACHABLE:
            return f" Command {before.index} had not got to its target: it was unreachable."
        if before and before.index and before.feedback.reason == "body_contact":
            return f" Command {before.index} had not got to its target: the body was blocked."
        return ""

    def _name_neighbour(self, steps: Sequence[int]) -> str:
        """The one fixed thing that the robot was next to at all these steps, if there is one."""
        fixed = [each for each in self._scene.entities if each.solid and not each.is_moving]
        standing = [each for each in fixed if each.name not in (FLOOR, "ceiling")]
        names = set()
        for step in steps:
            pelvis = self._stored.states[step].pelvis.position
            near = (each for each in standing if each.distance_to(pelvis) < _BESIDE)
            names |= {self._traits.name_thing(self._scene, each.name) for each in near} or {""}
        return f", next to the {names.pop()}" if len(names) == 1 and "" not in names else ""

    def _last_words(self) -> str:
        if self._result["end_reason"] != EndReason.AGENT_CRASHED:
            return ""
        lines = read_end(self._stored.path / "agent.log", 1000).strip().splitlines()
        return f" The agent's log ends with: {printable(lines[-1].strip())}" if lines else ""

    @property
    def _destination(self) -> str:
        return self._traits.name_thing(self._scene, self._scene.destination)

    def _destination_at(self, step: int) -> Entity:
        entity = self._scene[self._scene.destination]
        now = self._stored.states[step].objects.get(entity.name)
        return entity.at(now.pose) if now else entity

    def _has_arrived(self, position: Array, step: int) -> bool:
        destination = self._destination_at(step)
        lowest = destination.surface[2]
        if destination.parts:  # it may be hollow
            lowest -= destination.extent[2]
        return bool(destination.outside_by(position) <= 0 and position[2] > lowest)

    def _is_near(self, grasp: Incident) -> bool:
        state = self._stored.states[grasp.step]
        side = next(side for side in SIDES if grasp.text.startswith(f"The {side}"))
        return distance_to_grasp(self._stored.setup, state, side) < _NEAR_MISS

    def _is_about_subject(self, incident: Incident) -> bool:
        return any(happening.step == incident.step for happening in self._happenings)

    def _tell(self, happening: Happening, more: str = "") -> Incident:
        told = self._finder.tell(self._scene.subject, happening, self._times)
        return Incident(told.step, told.event, told.text + more)

    def _index_at(self, step: int) -> int:
        record = self._times.at(step)
        return record.index if record else 0

    def _name_moment(self, step: int) -> str:
        """By its command, or by the clock where setpoints or `cmd_vel` were driving."""
        index = self._index_at(step)
        seconds = step / self._stored.config.task.timing.action_rate
        return f"command {index}" if index else f"{seconds:.1f} s"


def _is_collision(record: CommandRecord) -> bool:
    return record.feedback.status == Status.BLOCKED and record.feedback.reason in COLLISIONS


def _read_driving_collisions(folder: Path) -> list[Incident]:
    """They are in no state or command, so the simulator has noted them."""
    with suppress(InputError):  # one that was killed has written no events
        return [
            Incident(event["step"], event["event"], event["text"], 0, CMD_VEL)
            for event in read_json(folder / "events.json")
            if event.get("command") == CMD_VEL
        ]
    return []
