"""What the motions share."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from enum import auto

from t09_sim.common.geometry import Array
from t09_sim.common.words import Word
from t09_sim.control.controller import Controller
from t09_sim.control.stance import Stance
from t09_sim.robot.reports import Feedback, Status, Vector


class Phase(Word):
    """What a motion is busy with."""

    WAITING = auto()
    MOVING = auto()
    SETTLING = auto()


@dataclass(frozen=True)
class Progress:
    """A motion's phase, and the share of it that is done."""

    phase: Phase
    fraction: float


@dataclass
class Job:
    """What a motion is told besides its command."""

    duration_steps: int  # the command's duration, cut to the budget
    canceled: bool = False  # turns true between two steps


Motion = Generator[Progress, None, Feedback]

CANCELED = Feedback(Status.CANCELED, "canceled", "canceled")
NOT_STILL = Feedback(Status.BLOCKED, "not_still", "the robot did not come to rest on both feet")


def as_vector(values: Array) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def ramp_steps(distance: float, acceleration: float, step_time: float) -> int:
    """The steps that a smoothstep over `distance` needs to stay under `acceleration`."""
    return math.ceil(math.sqrt(6 * distance / acceleration) / step_time)


def wait_for_stance(robot: Controller, job: Job) -> Generator[Progress, None, Stance | None]:
    for _ in range(int(robot.config.squat.stillness_timeout / robot.step_time)):
        if job.canceled or (robot.stance and robot.stance.is_centered):
            break
        yield Progress(Phase.WAITING, 0.0)
    return None if job.canceled else robot.stance


def with_detail(feedback: Feedback, detail: str) -> Feedback:
    return replace(feedback, message="; ".join(filter(None, [feedback.message, detail])))
