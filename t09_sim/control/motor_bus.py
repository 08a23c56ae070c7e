"""Who drives which motor, when a program may command them itself."""

from enum import Enum, auto

import numpy as np

from t09_sim.common.geometry import Array
from t09_sim.control.arm_blend import ArmBlend
from t09_sim.control.controller import Controller
from t09_sim.robot.joints import BODY
from t09_sim.robot.limits import MOTOR_RATE
from t09_sim.robot.motors import DQ, GAINS, KD, PARTS, TAU, Q, to_targets
from t09_sim.robot.signals import BodyState, Gains, JointCommand

_DAMPING = 5.0  # N m s/rad


class Owner(Enum):
    """Of the body's 29 motors."""

    OURS = auto()  # our controller, perhaps with a program's arms blended in
    PROGRAM = auto()
    DAMPING = auto()
    LIMP = auto()


class MotorBus:
    """A `JointSource`. A hand is our controller's until a program commands it."""

    rate = MOTOR_RATE

    def __init__(self, robot: Controller) -> None:
        self._robot, self.owner, self.arms = robot, Owner.OURS, ArmBlend(robot)
        self.has_run_ours = True  # in this step
        self._base = to_targets(
            JointCommand(robot.sensed.body.joint_positions, robot.walking_gains)
        )
        self.hands: dict[str, Array] = {}
        self._command: JointCommand | None = None
        self._gains = robot.walking_gains

    @property
    def level(self) -> float | None:
        return self._robot.level if self.has_run_ours else None

    @property
    def is_ours(self) -> bool:
        """Whether our controller has the body, and knows where that is."""
        return self.owner is Owner.OURS and self.has_run_ours

    def aim(self, part: str, targets: Array, weight: float) -> None:
        if part == "body":
            self.owner, self._base[BODY] = Owner.PROGRAM, targets
        elif part == "arms":
            self.arms.aim(targets, weight)
        else:
            self.hands[part] = targets
        self._command = None

    def give_to(self, owner: Owner) -> None:
        """PROGRAM holds the last targets. Our controller takes over with the next step."""
        self.owner, self._command = owner, None
        if owner in (Owner.DAMPING, Owner.LIMP):
            self._base[BODY] = 0
            self._base[BODY, KD] = _DAMPING if owner is Owner.DAMPING else 0

    def prepare(self) -> None:
        is_ours, self._tick = self.owner is Owner.OURS, 0
        if is_ours and not self.has_run_ours:
            self.arms.forget()
            self._robot.take_back()
        self.has_run_ours = is_ours
        if is_ours:
            self.arms.prepare()
            self._robot.prepare()

    def command(self, body: BodyState, fraction: float) -> JointCommand:
        robot, period = self._robot, self.rate // self._robot.rate
        if self.owner is not Owner.OURS:
            self.has_run_ours = False
        if self.is_ours and self._tick % period == 0:
            until = fraction + (period - 1) / (self.rate * robot.step_time)
            self._base, self._command = to_targets(robot.command(body, until)), None
        self._tick += 1
        self._command = self._command or self._compose()
        return self._command

    def _compose(self) -> JointCommand:
        targets = self._base.copy()
        if self.is_ours:
            self.arms.mix_into(targets)
        for part, own in self.hands.items():
            targets[PARTS[part]] = own
        stiffness, damping = targets[:, GAINS].T
        gains = self._gains
        if not (
            np.array_equal(stiffness, gains.stiffness) and np.array_equal(damping, gains.damping)
        ):
            self._gains = Gains(stiffness, damping)
        return JointCommand(targets[:, Q], self._gains, targets[:, DQ], targets[:, TAU])
