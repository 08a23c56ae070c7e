"""The goals of the trajectory and gripper controllers, which run beside each other."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

from t09_sim.control.controller import Controller
from t09_sim.control.motions.gripper import move_gripper
from t09_sim.control.motions.trajectory import Tracking, follow_trajectory
from t09_sim.robot.controllers import (
    GRIPPER_CONTROLLERS,
    Problem,
    check_gripper_goal,
    check_trajectory,
)
from t09_sim.robot.reports import Feedback, Status

REPLACED = Feedback(Status.BUSY, Problem.INVALID_GOAL, "a newer goal has replaced it")


@dataclass(eq=False)
class Order:
    """One goal. It runs until it has an `ending`."""

    motion: Generator[Tracking | None, None, Feedback]
    joints: list[int]  # none for a gripper
    tracking: Tracking | None = None
    ending: Feedback | None = None


class Orders:
    """Those that run, by their controllers."""

    def __init__(self, robot: Controller) -> None:
        self._robot = robot
        self.running: dict[str, Order] = {}

    def start(self, controller: str, goal: Mapping[str, Any]) -> Order:
        """It replaces those that have its controller or a joint of its. Raises RejectedError."""
        robot = self._robot
        if side := GRIPPER_CONTROLLERS.get(controller):
            order = Order(move_gripper(robot, side, check_gripper_goal(goal)), [])
        else:
            trajectory = check_trajectory(controller, goal, robot.description)
            order = Order(follow_trajectory(robot, trajectory), trajectory.joints)
        for name, earlier in list(self.running.items()):
            if name == controller or set(earlier.joints) & set(order.joints):
                self.end(name, REPLACED)
        self.running[controller] = order
        return order

    def advance(self) -> None:
        """Before each step."""
        for controller, order in list(self.running.items()):
            try:
                order.tracking = next(order.motion)
            except StopIteration as stop:
                self.end(controller, stop.value)
        moved = [joint for order in self.running.values() for joint in order.joints]
        self._robot.pins.rest_all_but(moved)

    def end(self, controller: str, ending: Feedback) -> None:
        self.running.pop(controller).ending = ending

    def end_all(self, ending: Feedback) -> None:
        for controller in list(self.running):
            self.end(controller, ending)
