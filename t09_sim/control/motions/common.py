"""What the motions share."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_z
from t09_sim.control.controller import Controller
from t09_sim.control.stance import Stance
from t09_sim.robot.reports import Feedback, Vector

_LEAN_LIMIT = 0.08  # rad off the plan: something is tipping the robot
_RELEASED_FORCE = 3.0  # N
_BACK_OFF_CHANGE = 0.008  # rad in one action step
_LET_GO_STEPS = 8
_NOWHERE, _BEHIND = np.zeros(3), 0.3
_BRUSHING_FORCE = 50.0  # N more from what is behind, which the body may brush as it sets off
_GRAZING = 0.3
_FORCE_RISE = 5.0  # N over what was there when the motion began


@dataclass(frozen=True)
class Progress:
    """A motion's phase, and the share of it that is done."""

    phase: str
    fraction: float


@dataclass
class Job:
    """What a motion is told besides its command."""

    duration_steps: int  # the command's duration, cut to the budget
    canceled: bool = False  # turns true between two steps


Motion = Generator[Progress, None, Feedback]

CANCELED = Feedback("canceled", "canceled", "canceled")
NOT_STILL = Feedback("blocked", "not_still", "the robot did not come to rest on both feet")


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
        yield Progress("waiting", 0.0)
    return None if job.canceled else robot.stance


class ContactGuard:
    """Notices when a motion in stance presses on something, and backs out of it."""

    def __init__(self, robot: Controller, stance: Stance, way: Array = _NOWHERE) -> None:
        """A contact that pushes along `way`, the motion's direction, is being left behind."""
        self._robot, self._stance, self._way = robot, stance, way / max(norm(way), 1e-9)
        self._limits = np.maximum(robot.config.eef.blocked_force, self._forces() + _FORCE_RISE)
        self._lean_limit = max(_LEAN_LIMIT, robot.lean + _LEAN_LIMIT / 2)
        self._mark = stance.mark()

    @property
    def is_touching(self) -> bool:
        return self._robot.is_pushed and bool(self._forces().max() > _RELEASED_FORCE)

    def check(self) -> Feedback | None:
        left = right = trunk = False
        if self._robot.is_pushed:
            forces = self._forces()
            is_behind = self._robot.obstacle_forces @ self._way > _BEHIND * forces
            left, right, trunk = forces > self._limits + _BRUSHING_FORCE * is_behind
        if left or right:
            side = "left" if left else "right"
            return Feedback("blocked", "hand_contact", f"the {side} hand or arm is blocked")
        if trunk:
            return Feedback("blocked", "body_contact", "the body is blocked")
        if self._robot.lean > self._lean_limit or self._robot.stance is not self._stance:
            return Feedback("blocked", "balance", "stopped to keep balance")
        return None

    def back_off(self) -> None:
        if self.is_touching or self._robot.lean > _LEAN_LIMIT:
            self._stance.retrace(self._mark, _BACK_OFF_CHANGE)

    def let_go(self) -> Generator[Progress, None, None]:
        """Back off for long enough to release a contact."""
        for _ in range(_LET_GO_STEPS):
            self.back_off()
            yield Progress("settling", 0.0)

    def _forces(self) -> Array:
        return np.sqrt(np.square(self._robot.obstacle_forces).sum(axis=1))


def heading_into_contact(robot: Controller, velocity: Array) -> float:
    """1 if that velocity leads straight into what pushes the robot, and -1 if straight away."""
    push, direction = (robot.push[:2], rotation_z(robot.body.pelvis.yaw)[:2, :2] @ velocity[:2])
    return float(-push @ direction / max(norm(push) * norm(direction), 1e-9))


def may_lead_out(robot: Controller, velocity: Array) -> bool:
    """Friction can turn a push any way, so a walk back the way that the robot came counts too."""
    direction = rotation_z(robot.body.pelvis.yaw)[:2, :2] @ velocity[:2]
    return heading_into_contact(robot, velocity) < _GRAZING or bool(direction @ robot.way_back > 0)


def with_detail(feedback: Feedback, detail: str) -> Feedback:
    return replace(feedback, message="; ".join(filter(None, [feedback.message, detail])))
