"""What an agent sends between commands: `cmd_vel`, and the goals of the controllers."""

from collections.abc import Callable, Mapping
from typing import Any

from t09_sim.common.geometry import Array
from t09_sim.control.motions.common import CANCELED, with_detail
from t09_sim.control.orders import Order, Orders
from t09_sim.robot.controllers import GRIPPER_CONTROLLERS, Problem
from t09_sim.robot.limits import CMD_VEL, GRIPPER, TRAJECTORY
from t09_sim.robot.reports import Feedback, Status
from t09_sim.robot.requests import RejectedError

Row = dict[str, Any]
CANCEL = "cancel"


class SteeringInputs:
    """Of one episode. `keep` gets each that has an effect, as a row of `inputs.jsonl`."""

    def __init__(
        self,
        orders: Orders,
        control: set[str],
        require_able: Callable[[], None],
        keep: Callable[[Row], None],
    ) -> None:
        """`require_able` raises RejectedError if the robot can take no goal now."""
        self._orders, self._control = orders, control
        self._require_able, self._keep = require_able, keep
        self._velocity: list[float] | None = None
        self._touches: dict[Order, str] = {}

    @property
    def has_orders(self) -> bool:
        return bool(self._orders.running)

    def order(self, controller: str, goal: Mapping[str, Any]) -> Order:
        """It runs in the episode's next `drive`s. Raises RejectedError, with a `Problem`."""
        try:
            self._require_able()
        except RejectedError as rejection:
            raise RejectedError(Problem.INVALID_GOAL, str(rejection)) from None
        order = self._orders.start(controller, goal)
        kind = GRIPPER if controller in GRIPPER_CONTROLLERS else TRAJECTORY
        self._control.add(kind)
        self._keep({"kind": kind, "controller": controller, "goal": goal})
        return order

    def cancel(self, controller: str) -> None:
        if controller in self._orders.running:
            self._orders.end(controller, CANCELED)
            self._keep({"kind": CANCEL, "controller": controller})

    def note_velocity(self, velocity: Array | None) -> None:
        values = None if velocity is None else velocity.tolist()
        if values != self._velocity:
            self._velocity = values
            self._keep({"kind": CMD_VEL, "velocity": values})

    def follow_up(self, touches: str) -> None:
        """After each step, with what touches what in it."""
        for order, earlier in self._touches.items():
            if order.ending and order.ending.status == Status.BLOCKED:
                order.ending = with_detail(order.ending, earlier)
        running = self._orders.running.values()
        self._touches = {it: touches or self._touches.get(it, "") for it in running}
        try:
            self._require_able()
        except RejectedError as rejection:
            self.give_up(str(rejection))

    def give_up(self, cause: str) -> None:
        self._orders.end_all(Feedback(Status.ENDED, Problem.PATH_TOLERANCE_VIOLATED, cause))
