"""The states of a G1, and the calls of `LocoClient` and the motion switcher that change them."""

from enum import IntEnum

from t09_sim.common.geometry import vector
from t09_sim.control.controller import Controller
from t09_sim.control.locomotion import Locomotion
from t09_sim.control.motor_bus import MotorBus, Owner
from t09_sim.robot.requests import RejectedError

UNAVAILABLE, UNKNOWN_STATE = "unavailable", "unknown_state"
_DEEPEST_TAKEN = 0.5  # the crouch level from which a walking policy still gets the robot up


class State(IntEnum):
    """By Unitree's ids."""

    LIMP = 0
    DAMP = 1
    SQUAT = 2
    STAND_UP = 4
    START = 500
    SQUAT_OR_RISE = 706


class MotorModes:
    """A call raises RejectedError if it cannot be done."""

    def __init__(self, robot: Controller, bus: MotorBus) -> None:
        self._robot, self._bus, self.legs = robot, bus, Locomotion(robot)
        self._hangs = robot.config.motors.gantry
        self.state, self.is_released = State.START, self._hangs
        if self._hangs:
            bus.give_to(Owner.PROGRAM)

    @property
    def is_stepping(self) -> bool:
        return self._bus.is_ours and self._robot.stance is None

    @property
    def can_take_back(self) -> bool:
        sensed = self._robot.sensed
        return self._bus.is_ours or (not sensed.fallen and sensed.level <= _DEEPEST_TAKEN)

    def walk(self, forward: float, left: float, turn: float, duration: float) -> None:
        self._require_balance()
        if self.legs.squats:
            raise RejectedError(UNAVAILABLE, "the robot squats; let it stand up first")
        self.legs.walk(vector([forward, left, turn]), duration)

    def set_height(self, height: float) -> None:
        self._require_balance()
        self.legs.set_stand_height(height)

    def enter(self, number: int) -> None:
        self._require_selected()
        if number not in State:
            raise RejectedError(UNKNOWN_STATE, f"the simulated robot has no state {number}")
        state, legs = State(number), self.legs
        # The real robot rests on its joints' stops in a squat, and so stays there when damped.
        is_resting = legs.squats and self._robot.level > 0.9
        if state is State.LIMP or (state is State.DAMP and not is_resting):
            legs.reset()
            self._bus.give_to(Owner.LIMP if state is State.LIMP else Owner.DAMPING)
        elif state is not State.DAMP:
            self._take_back()
            legs.set_squat(
                state is State.SQUAT or (state is State.SQUAT_OR_RISE and not legs.squats)
            )
            state = state if legs.squats else State.START
        self.state = state

    def release(self) -> None:
        """Our controller keeps the robot standing until the first `lowcmd`."""
        self.is_released = True
        self.legs.walk(vector([0, 0, 0]), 0)

    def select(self) -> None:
        if self._hangs:
            raise RejectedError(UNAVAILABLE, "the robot hangs from the gantry, and cannot balance")
        if not self._bus.is_ours:
            self._take_back()
            self.legs.reset()
            self.state = State.START
        self.is_released = False

    def _take_back(self) -> None:
        self._require_up()
        if not self.can_take_back:
            raise RejectedError(UNAVAILABLE, "the robot is too low for our controller to take it")
        self._bus.give_to(Owner.OURS)

    def _require_up(self) -> None:
        if self._robot.sensed.fallen:
            raise RejectedError(UNAVAILABLE, "the robot has fallen, and cannot get up")

    def _require_selected(self) -> None:
        if self.is_released:
            raise RejectedError(UNAVAILABLE, "the motion mode is released; select one first")

    def _require_balance(self) -> None:
        self._require_selected()
        self._require_up()
        if self.state in (State.LIMP, State.DAMP):
            raise RejectedError(UNAVAILABLE, f"the robot is in state {self.state.name.lower()}")
