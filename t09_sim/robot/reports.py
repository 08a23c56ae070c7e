"""What the robot tells an agent. `t09_sim.client` makes most of these classes public."""

from dataclasses import asdict, dataclass, field
from enum import auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Array, Pose
from t09_sim.common.words import Word
from t09_sim.robot.setpoints import make_setpoint, seen_from

Vector = tuple[float, float, float]
ZERO: Vector = (0.0, 0.0, 0.0)
DEPTH = "/depth"  # after a camera's name: its depth images, in topics and among a step's images
DEPTH_NOTICE = "Each camera also gives depth"  # in the manual, from which the client learns of it


class Status(Word):
    """How a command can end; `t09_msgs/CommandResult` says what each means."""

    OK = auto()
    CANCELED = auto()
    REJECTED = auto()
    BUSY = auto()
    BLOCKED = auto()
    UNREACHABLE = auto()
    FALLEN = auto()
    ENDED = auto()
    ERROR = auto()


@dataclass(frozen=True)
class Feedback:
    """How a command ended; see `t09_msgs/CommandResult`."""

    status: str = ""
    reason: str = ""
    message: str = ""
    clipped: bool = False
    steps: int = 0
    remaining_translation: Vector = ZERO
    remaining_rotation: Vector = ZERO

    def __post_init__(self) -> None:
        for name in ("status", "reason"):  # an agent gets plain text, whatever its transport
            object.__setattr__(self, name, str(getattr(self, name)))

    @property
    def ok(self) -> bool:
        return self.status == Status.OK


@dataclass(frozen=True)
class Budget:
    """The commands and action steps that are used and allowed; a maximum of 0 is no limit."""

    commands_used: int
    commands_max: int
    steps_used: int
    steps_max: int


@dataclass(frozen=True)
class RobotState:
    """What the robot knows of itself; see `t09_msgs/RobotState`. Poses are in the world frame."""

    pelvis: Pose
    start: Pose
    palms: dict[str, Pose]  # by side, "left" and "right"
    closures: dict[str, float]
    crouch_level: float
    fallen: bool
    budget: Budget
    feedback: Feedback
    footprint: Pose | None = None  # of `base_footprint`
    joint_positions: dict[str, float] = field(default_factory=dict)  # rad, by name

    def as_setpoint(self) -> Array:
        """The setpoint that holds the robot where it is."""
        if self.footprint is None:
            raise T09Error("this state has no footprint; take one from Robot.state")
        palms = {side: seen_from(self.footprint, palm) for side, palm in self.palms.items()}
        return make_setpoint(ZERO, self.crouch_level, palms, self.closures)

    def as_vector(self) -> NDArray[np.float32]:
        """What a learned policy is given: that setpoint, and then the 43 joint positions."""
        return np.array([*self.as_setpoint(), *self.joint_positions.values()], np.float32)

    def to_json(self) -> dict[str, Any]:
        """As in the file interface's state.json."""
        return {
            "pelvis": _pose_to_json(self.pelvis),
            "pelvis_height": float(self.pelvis.position[2]),
            "start": _pose_to_json(self.start),
            "palms": {side: _pose_to_json(palm) for side, palm in self.palms.items()},
            "closures": self.closures,
            "crouch_level": self.crouch_level,
            "fallen": self.fallen,
            "budget": asdict(self.budget),
            "feedback": asdict(self.feedback),
        }


def _pose_to_json(pose: Pose) -> dict[str, Any]:
    return {"pos_w": pose.position.tolist(), "quat_w": pose.quat.tolist(), "yaw": pose.yaw}


@dataclass(frozen=True)
class CommandRecord:
    """A command and its outcome; see `t09_msgs/CommandRecord`."""

    index: int  # from 1; 0 if it did not count as a command
    command_json: str
    start_step: int
    cancel_step: int | None  # steps into the command at which a cancel took hold
    feedback: Feedback

    @property
    def end_step(self) -> int:
        return self.start_step + self.feedback.steps


def answer_to_json(feedback: Feedback, state: RobotState) -> dict[str, Any]:
    """A command's feedback, with the state after it."""
    return {
        **asdict(feedback),
        "state": {key: value for key, value in state.to_json().items() if key != "feedback"},
    }
