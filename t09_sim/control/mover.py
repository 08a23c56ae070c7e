"""Gives the controller to one thing at a time: a command, setpoints, or `cmd_vel` and orders."""

from collections.abc import Callable

from t09_sim.common.geometry import Array
from t09_sim.control import commands
from t09_sim.control.controller import Controller
from t09_sim.control.motions.base import walk
from t09_sim.control.motions.common import Job, Motion
from t09_sim.control.motions.drive import drive
from t09_sim.control.motions.eef import move_palm
from t09_sim.control.motions.following import Follower
from t09_sim.control.motions.go_to import go_to
from t09_sim.control.motions.hand import move_hand
from t09_sim.control.motions.look import look
from t09_sim.control.motions.reach import reach
from t09_sim.control.motions.setpoint_walk import SetpointWalk
from t09_sim.control.motions.squat import squat
from t09_sim.control.motions.step import follow_setpoints
from t09_sim.control.motions.walking import Walk, take_step
from t09_sim.control.orders import REPLACED, Orders
from t09_sim.control.setpoint_trace import SetpointTrace

SetpointSink = Callable[[Array], None]
_MOTIONS: dict[type, Callable[..., Motion]] = {
    commands.Base: walk,
    commands.Squat: squat,
    commands.Eef: move_palm,
    commands.Hand: move_hand,
    commands.Reach: reach,
    commands.Look: look,
}
_CHUNK_GAP = 15  # steps for which the last setpoint holds in real time


class Mover:
    """For one episode. `keep_setpoint` gets the setpoint of each step, however it was moved."""

    def __init__(self, robot: Controller, keep_setpoint: SetpointSink | None) -> None:
        self._robot = robot
        self._trace = SetpointTrace(robot, keep_setpoint) if keep_setpoint else None
        self._driving: Walk | None = None
        self._follower: Follower | None = None
        self._setpoint: Array | None = None  # that the next step follows
        self._steps_since_setpoint = 0
        # It lasts from one `go_to` to the next, or their stored setpoints would drift.
        self._lead, self._is_leading = SetpointWalk(robot), False
        self.orders = Orders(robot)  # they run between commands, beside `cmd_vel`

    @property
    def is_driving(self) -> bool:
        return self._driving is not None

    def start(self, command: commands.Command, job: Job) -> Motion:
        """Call `stop` after it, unless a walk by setpoints is to go on into the next chunk."""
        self.orders.end_all(REPLACED)
        if not isinstance(command, commands.Hand):
            self._robot.pins.release()
        if not isinstance(command, commands.Look | commands.Hand | commands.Squat):
            self._look_ahead()
        if isinstance(command, commands.Step):
            return follow_setpoints(self._robot, command, job, self._follow)
        self.stop()
        if isinstance(command, commands.GoTo):
            self._is_leading = True
            return go_to(self._robot, command, job, self._lead)
        return _MOTIONS[type(command)](self._robot, command, job)

    def drive(self, velocity: Array | None) -> bool:
        """For one step between commands. Returns whether an obstacle has stopped the walk."""
        self._velocity = velocity
        if self.orders.running:
            self._steps_since_setpoint = _CHUNK_GAP
            self.orders.advance()
        if self._follower and velocity is None and self._steps_since_setpoint < _CHUNK_GAP:
            self._follower.follow(self._last_setpoint)  # in real time, until the next chunk comes
            self._setpoint = self._last_setpoint
        elif self._follower or self._robot.sensed.fallen or self._robot.level > 0:
            self.stop()
        elif self._driving or velocity is not None:
            self._look_ahead()
            self._driving = self._driving or drive(self._robot, lambda: self._velocity)
            was_blocked = take_step(self._driving)
            if was_blocked is not None:
                self._driving = None
            return bool(was_blocked)
        return False

    def stop(self) -> None:
        self._follower = self._driving = None
        self._is_leading = False
        self._lead.halt()

    def stop_driving(self) -> None:
        if self._driving:
            self.stop()

    def note_step(self) -> None:
        """Before each step is simulated."""
        if self._trace:
            velocity = self._velocity if self._driving else None
            self._trace.add(self._setpoint, self._lead.velocity if self._is_leading else velocity)
        self._setpoint = None
        self._steps_since_setpoint += 1

    def finish(self) -> None:
        """After the episode's last step."""
        self.stop_driving()
        if self._trace:
            self._trace.flush()

    def _look_ahead(self) -> None:
        if self._robot.stance:
            self._robot.stance.look_ahead()

    def _follow(self, setpoint: Array) -> set[str]:
        self._follower = self._follower or Follower(self._robot)
        self._setpoint = self._last_setpoint = setpoint
        self._steps_since_setpoint = 0
        return self._follower.follow(setpoint)
