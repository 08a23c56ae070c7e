"""Ground truth after a step: all that a judge sees. SI units, along the world's axes."""

from dataclasses import dataclass, field
from enum import auto
from typing import NamedTuple

from t09_sim.common.geometry import Array, Pose
from t09_sim.common.words import Word


class EndReason(Word):
    """Our own reasons for an episode's end. The service `truth/end` takes any other text too."""

    DONE = auto()  # the agent said so
    SUCCESS = auto()  # it has held for long enough, in an episode that ends on that
    RESET = auto()
    AGENT_EXITED = auto()
    AGENT_CRASHED = auto()
    AGENT_UNAVAILABLE = auto()  # this holds only before the first command
    BUDGET = auto()  # in real time, the steps have run out
    EPISODE_TIMEOUT = auto()
    IDLE_TIMEOUT = auto()
    INTERRUPTED = auto()
    PHYSICS = auto()
    SIMULATOR_ERROR = auto()


def is_robot(contact: str) -> bool:
    return contact.endswith("_link") or contact == "pelvis"


class Contact(NamedTuple):
    """A link of the robot touches a thing; see `t09_msgs/Contact`."""

    link: str
    entity: str  # its `contact_name`
    part: str  # the entity within that whole, or the name or number of one of its parts


@dataclass(frozen=True, eq=False)
class ObjectState:
    """Where a free or jointed entity is, how it moves, and what it touches."""

    pose: Pose
    velocity: Array
    spin: Array
    contacts: tuple[str, ...]  # sorted names of the robot's links and of other entities

    @property
    def in_hand(self) -> bool:
        """Whether a palm or a finger touches it."""
        return any("_hand_" in name for name in self.contacts)


@dataclass(frozen=True)
class JointState:
    """A slide's position and velocity in m and m/s, or a hinge's in rad and rad/s."""

    position: float
    velocity: float


@dataclass(frozen=True, eq=False)
class SceneState:
    """The robot and the moving entities after one action step; see `t09_msgs/SceneState`."""

    step: int
    end: bool
    end_reason: str
    error: str
    objects: dict[str, ObjectState]
    pelvis: Pose
    left_palm: Pose
    right_palm: Pose
    joint_positions: Array
    crouch_level: float
    fallen: bool
    physics_ok: bool
    commands_used: int
    steps_used: int
    joints: dict[str, JointState] = field(default_factory=dict)  # by their entities' names
    # Sorted, and without the feet on the floor. None if not recorded, or not asked for.
    robot_contacts: tuple[Contact, ...] | None = None
