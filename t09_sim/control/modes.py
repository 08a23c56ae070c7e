"""The controller's state machine. docs/architecture.md has the diagram."""

from enum import Enum, auto


class Mode(Enum):
    """Who drives the legs, and to what end."""

    STANDING = auto()  # stance, on planted feet; it also squats and reaches
    WALKING = auto()  # the policy, at the velocity that a motion asks for
    STOPPING = auto()  # the policy, told to stand
    REGROUPING = auto()  # the policy, for two more steps
    FALLEN = auto()  # nobody


class Event(Enum):
    """What can change the mode."""

    WALK = auto()  # a motion begins to walk
    STOP = auto()  # it has ended
    STILL = auto()  # the robot could stay where it is, on both feet
    STUCK = auto()  # it has been stopping for too long
    REGROUPED = auto()
    PRESSED = auto()  # centring its weight, or rising, has pressed it against something
    TIPPED = auto()  # it stands, but tips over the edge of its feet
    FALL = auto()


TRANSITIONS = {
    Mode.STANDING: {
        Event.WALK: Mode.WALKING,
        Event.PRESSED: Mode.REGROUPING,
        Event.TIPPED: Mode.REGROUPING,
        Event.FALL: Mode.FALLEN,
    },
    Mode.WALKING: {Event.STOP: Mode.STOPPING, Event.FALL: Mode.FALLEN},
    Mode.STOPPING: {
        Event.STILL: Mode.STANDING,
        Event.STUCK: Mode.REGROUPING,
        Event.WALK: Mode.WALKING,
        Event.FALL: Mode.FALLEN,
    },
    Mode.REGROUPING: {
        Event.REGROUPED: Mode.STOPPING,
        Event.WALK: Mode.WALKING,
        Event.FALL: Mode.FALLEN,
    },
    Mode.FALLEN: {},
}


class ModeMachine:
    """The present mode, and the seconds spent in it."""

    def __init__(self, step_time: float) -> None:
        self.mode, self.steps, self._step_time = Mode.STANDING, 0, step_time

    @property
    def time(self) -> float:
        return self.steps * self._step_time

    def take(self, event: Event) -> bool:
        """False if the event means nothing in the present mode."""
        if event not in TRANSITIONS[self.mode]:
            return False
        self.mode, self.steps = TRANSITIONS[self.mode][event], 0
        return True
