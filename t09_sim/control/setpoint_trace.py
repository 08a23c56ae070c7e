"""The setpoint of each step, also of the steps that commands take."""

from collections.abc import Callable

import numpy as np

from t09_sim.common.geometry import Array, rotation_z, vector, wrap_angle
from t09_sim.control.controller import Controller
from t09_sim.control.modes import Mode
from t09_sim.control.motions.setpoint_walk import lead_on, top_velocity
from t09_sim.robot.joints import SIDES
from t09_sim.robot.setpoints import VELOCITY, make_setpoint

_HEAD_START = 0.5  # s by which a walk's velocity ends early, since the feet come after it


class SetpointTrace:
    """Passes one setpoint for each step to `keep`, in order.

    A command's are its own targets for crouch, palms and hands. A walk's velocity is the steady
    one that takes the feet to where they came to stand, so its rows wait until then.
    """

    def __init__(self, robot: Controller, keep: Callable[[Array], None]) -> None:
        self._robot, self._keep = robot, keep
        self._point = self._ground = robot.ground  # where the velocities so far lead, and the feet
        self._waiting: list[Array] = []
        self._walked = 0  # of the waiting rows, from the first

    def add(self, given: Array | None = None, velocity: Array | None = None) -> None:
        """Before a step: with the setpoint that was `given`, or the `velocity` of `cmd_vel`."""
        robot, ground = self._robot, self._robot.ground
        ground[2] = self._ground[2] + wrap_angle(ground[2] - self._ground[2])
        self._ground = ground
        walks = robot.mode is Mode.WALKING and given is None and velocity is None
        is_new_walk = walks and self._walked < len(self._waiting)
        if robot.stance or is_new_walk or given is not None or velocity is not None:
            self.flush()
        if given is not None or velocity is not None:
            self._point = ground
        if given is None:
            asked = np.zeros(3) if velocity is None else velocity
            closures = {side: robot.planned_closure(side) for side in SIDES}
            given = make_setpoint(asked, robot.level, robot.planned_palms(), closures)
        if walks or self._waiting:
            self._waiting.append(given)
            self._walked += walks
        else:
            self._keep(given)

    def flush(self) -> None:
        if not self._waiting:
            return
        robot, way = self._robot, self._ground - self._point
        along = rotation_z(-self._point[2] - way[2] / 2) @ way
        chord = np.sinc(way[2] / (2 * np.pi))
        if abs(chord) > 0.2:  # a full circle has no chord
            along[:2] /= chord
        top = top_velocity(robot, along)
        fewest = int(np.ceil((np.abs(along) / top).max() / robot.step_time))
        steps = max(fewest, self._walked - round(_HEAD_START / robot.step_time), 1)
        steps = min(steps, len(self._waiting))
        velocity = vector(along / (steps * robot.step_time)).clip(-top, top)
        self._point = lead_on(self._point, velocity, steps * robot.step_time)
        for index, row in enumerate(self._waiting):
            row[VELOCITY] = velocity if index < steps else 0
            self._keep(row)
        self._waiting, self._walked = [], 0
