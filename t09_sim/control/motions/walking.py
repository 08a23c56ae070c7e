"""The one walking loop. What differs between commands, setpoints and `cmd_vel` is the pilot."""

from collections.abc import Generator
from typing import Protocol

from t09_sim.common.geometry import Array
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import Phase, Progress
from t09_sim.control.motions.contact import ObstacleWatch

Walk = Generator[Progress, None, bool]  # it returns whether something was in the way


class Pilot(Protocol):
    """Says where one walk goes, and when it ends."""

    duration: float = 1000.0  # s, for the gait to time its steps; by default no end is in sight
    progress: float = 0.0
    force: float = 0.0  # N, in place of the task's limit

    @property
    def direction(self) -> Array:
        """(vx, vy, wz) or the like, in the base frame."""

    @property
    def final_heading(self) -> float | None:
        """To which stance should turn the hips afterwards."""
        return None

    def steer(self) -> Array | None:
        """What to ask of the policy in the next step, or None to stop."""


def walk_with(robot: Controller, pilot: Pilot) -> Walk:
    """Whoever leaves it before its end has to `stop` the robot."""
    obstacles = ObstacleWatch(robot, pilot.direction, pilot.force)
    if obstacles.block(pilot.direction):
        return True
    robot.begin_walk(pilot.duration, pilot.direction)
    steps_pressed = 0
    while True:
        velocity = pilot.steer()
        if velocity is None:
            robot.stop(pilot.final_heading)
            return False
        steps_pressed = steps_pressed + 1 if obstacles.block(pilot.direction) else 0
        # One step of contact can be a loose thing, kicked. A stumble never is.
        if steps_pressed > (0 if robot.pushes.stumbles else 1):
            robot.stop()
            return True
        robot.walk_at(velocity)
        yield Progress(Phase.MOVING, pilot.progress)


def take_step(walk: Walk) -> bool | None:
    """None while the walk goes on, and then what it returns."""
    try:
        next(walk)
    except StopIteration as end:
        return bool(end.value)
    return None
