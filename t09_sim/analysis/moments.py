"""The moments of an episode that are worth a look, in one list for the report and the 3D view."""

from dataclasses import dataclass
from enum import StrEnum

from t09_sim.analysis.diagnosis import Diagnosis
from t09_sim.recording.folder import StoredEpisode
from t09_sim.robot.reports import Status
from t09_sim.tasks.protocol import EpisodeSetup
from t09_sim.tasks.registry import traits_of

_MOST_REJECTIONS = 20


class Tone(StrEnum):
    """How a moment is coloured."""

    GOOD = "good"
    BAD = "bad"


@dataclass(frozen=True)
class Moment:
    """A milestone, an incident or a rejected command."""

    step: int
    text: str
    tone: Tone
    index: int = 0  # of its command, if that took no step and so cannot be told from the step


def name_milestone(setup: EpisodeSetup, name: str) -> str:
    return traits_of(setup.task).name_milestone(setup.scene, name)


def list_moments(stored: StoredEpisode, diagnosis: Diagnosis) -> list[Moment]:
    milestones = (stored.result or {}).get("milestones", {})
    moments = [
        Moment(step, f"Reached: {name_milestone(stored.setup, name)}", Tone.GOOD)
        for name, step in milestones.items()
    ]
    for incident in diagnosis.incidents:
        index = incident.index if incident.event == "rejections" else 0
        moments.append(Moment(incident.step, incident.text, Tone.BAD, index))
    rejected = [record for record in stored.commands if record.feedback.status == Status.REJECTED]
    for record in rejected[:_MOST_REJECTIONS]:
        which = f"Command {record.index}" if record.index else "A command"
        text = f"{which} was rejected: {record.feedback.message}."
        moments.append(Moment(record.start_step, text, Tone.BAD, record.index))
    return sorted(moments, key=lambda moment: moment.step)
