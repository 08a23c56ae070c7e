"""When a contact stops a motion, whatever has asked for that motion.

A push counts once it passes the motion's limit. One that was there at the start, or that the motion
is leaving behind, may be stronger: the robot has to be able to get away.
"""

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array, norm, rotation_z
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import Phase, Progress
from t09_sim.control.stance import Stance
from t09_sim.robot.joints import SIDES
from t09_sim.robot.reports import Feedback, Status

TOUCHING_FORCE = 3.0  # N
BACK_OFF_CHANGE = 0.008  # rad in one action step
_FORCE_RISE = 5.0  # N over what was there when the motion began
_LEAVING_FORCE = 50.0  # N more from what is being left behind
_LEAVING_TIME = 1.5  # s in which a walk has to drag itself free
_BEHIND = 0.3  # the cosine between a push and a motion, above which it comes from behind
_LEAN_LIMIT = 0.08  # rad off the plan: something is tipping the robot
_HARMLESS_FORCE = 15.0  # N: up to this, the feet can hold any push
_OVERTURNING = 21.0  # N m about the feet; the robot's weight can answer about 28
_WALKING_LEAN = 0.3  # rad, at which a walk gives up pushing
_LET_GO_STEPS = 8
_NOWHERE = np.zeros(3)


class ContactGuard:
    """Notices when a motion in stance presses on something, and backs out of it."""

    def __init__(
        self, robot: Controller, stance: Stance, way: Array = _NOWHERE, force: float = 0.0
    ) -> None:
        """`way` is the motion's direction in the world. A `force` replaces the task's limit."""
        self._robot, self._stance, self._way = robot, stance, way / max(norm(way), 1e-9)
        limit = force or robot.config.eef.blocked_force
        self._may_overturn = limit > _HARMLESS_FORCE
        self._most_moment = max(_OVERTURNING, self._moment() + _FORCE_RISE)
        self._limits = np.maximum(limit, robot.pushes.strengths + _FORCE_RISE)
        self._lean_limit = max(_LEAN_LIMIT, robot.lean + _LEAN_LIMIT / 2)
        self._mark = stance.mark()

    @property
    def is_touching(self) -> bool:
        pushes = self._robot.pushes
        return pushes.touches and bool(pushes.strengths.max() > TOUCHING_FORCE)

    def pressed(self, margin: float = 0.0) -> NDArray[np.bool_]:
        """Whether the left arm, the right arm and the trunk are `margin` N past the limit."""
        pushes = self._robot.pushes
        if not pushes.touches:
            return np.zeros(3, bool)
        is_behind = pushes.on_parts @ self._way > _BEHIND * pushes.strengths
        return pushes.strengths > self._limits + margin + np.where(is_behind, _LEAVING_FORCE, 0)

    @property
    def overturns(self) -> bool:
        """Whether a push that its limit allows is about to tip the robot."""
        return self._may_overturn and self._moment() > self._most_moment

    def _moment(self) -> float:
        robot = self._robot
        if not robot.pushes.touches:
            return 0.0
        places = [*(robot.sensed.palm(side).position for side in SIDES), robot.pelvis.position]
        levers = np.array(places) - [*self._stance.center, 0]
        return norm(np.cross(levers, robot.pushes.lasting).sum(axis=0)[:2])

    def check(self) -> Feedback | None:
        left, right, trunk = self.pressed()
        if left or right:
            side = "left" if left else "right"
            return Feedback(Status.BLOCKED, "hand_contact", f"the {side} hand or arm is blocked")
        if trunk:
            return Feedback(Status.BLOCKED, "body_contact", "the body is blocked")
        if (
            self.overturns
            or self._robot.lean > self._lean_limit
            or self._robot.stance is not self._stance
        ):
            return Feedback(Status.BLOCKED, "balance", "stopped to keep balance")
        return None

    def back_off(self) -> None:
        if self.is_touching or self._robot.lean > _LEAN_LIMIT:
            self._stance.retrace(self._mark, BACK_OFF_CHANGE)

    def let_go(self) -> Generator[Progress, None, None]:
        """Back off for long enough to release a contact."""
        for _ in range(_LET_GO_STEPS):
            self.back_off()
            yield Progress(Phase.SETTLING, 0.0)


class LimbWatch:
    """The same for a trajectory, during which the robot may stand or walk."""

    def __init__(self, robot: Controller, parts: list[int]) -> None:
        """`parts` are those that it moves, as places in `Pushes.on_parts`."""
        self._robot, self._parts = robot, parts
        self._least = robot.pushes.strengths[parts]
        self._lean_limit = max(_LEAN_LIMIT / 2, robot.lean + _LEAN_LIMIT / 4)

    @property
    def is_touching(self) -> bool:
        return bool(self._robot.pushes.strengths[self._parts].max() > TOUCHING_FORCE)

    def check(self) -> str:
        """What stops it, if anything does. Ask once for each action step."""
        robot, strengths = self._robot, self._robot.pushes.strengths[self._parts]
        limits = np.maximum(robot.config.eef.blocked_force, self._least + _FORCE_RISE)
        self._least = np.minimum(self._least, strengths)
        if (strengths > limits).any():
            return "a contact stopped it"
        if robot.stance and robot.stance.is_centered and robot.lean > self._lean_limit:
            return "it stopped to keep balance"
        return ""


class ObstacleWatch:
    """The same for a walk."""

    def __init__(self, robot: Controller, velocity: Array, force: float = 0.0) -> None:
        self._robot, self._limit = robot, force or robot.config.base.blocked_force
        leaves = norm(robot.pushes.total) > TOUCHING_FORCE and may_lead_out(robot, velocity)
        self._steps_to_leave = _LEAVING_TIME / robot.step_time if leaves else 0.0

    def block(self, velocity: Array) -> bool:
        """Ask once for each action step."""
        pushes, limit = self._robot.pushes, self._limit
        self._steps_to_leave -= 1
        if self._steps_to_leave > 0:  # on or under a top, friction is as strong as the push
            limit += _LEAVING_FORCE + abs(pushes.total[2])
        elif pushes.stumbles or (pushes.touches and self._robot.lean > _WALKING_LEAN):
            limit = 0.0
        return norm(pushes.total[:2]) > limit and _push_along(self._robot, velocity) <= _BEHIND


def may_lead_out(robot: Controller, velocity: Array) -> bool:
    """Friction can turn a push any way, so a walk back the way that the robot came counts too."""
    goes_back = _direction(robot, velocity) @ robot.pushes.way_back > 0
    return _push_along(robot, velocity) > -_BEHIND or bool(goes_back)


def _push_along(robot: Controller, velocity: Array) -> float:
    """-1 if that velocity leads straight into what pushes the robot, and 1 if straight away."""
    push, direction = robot.pushes.total[:2], _direction(robot, velocity)
    return float(push @ direction / max(norm(push) * norm(direction), 1e-9))


def _direction(robot: Controller, velocity: Array) -> Array:
    return rotation_z(robot.pelvis.yaw)[:2, :2] @ velocity[:2]
