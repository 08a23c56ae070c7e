"""The `go_to` command. It leads the point that setpoints lead, and so can be stored as those."""

import math
from collections.abc import Generator

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.control.commands import GoTo
from t09_sim.control.controller import Controller
from t09_sim.control.motions.base import OBSTRUCTED, with_left_over
from t09_sim.control.motions.common import (
    CANCELED,
    NOT_STILL,
    Job,
    Motion,
    Phase,
    Progress,
    wait_for_stance,
)
from t09_sim.control.motions.setpoint_walk import SetpointWalk, top_velocity
from t09_sim.control.motions.straighten import straighten
from t09_sim.robot.limits import LONGEST_WALK
from t09_sim.robot.reports import Feedback, Status

_CRUISE, _BACKWARDS = vector([0.42, 0.22, 0.7]), 0.26  # m/s and rad/s
_RESERVE = 0.85  # the share of its top speed at which a walker can still be steered
_ACCELERATION, _TURN_ACCELERATION = 0.6, 2.0  # per s^2
_WHILE_TURNING = 0.35  # of the speed, during the fastest turn
_THERE, _CLOSE_ENOUGH = 0.3, 0.8  # shares of the tolerance: before a walk, and after one
_ATTEMPTS = 3
_STALL_TIME, _STALL_WAY = 3.0, 0.04  # s, and the m or rad that are too few in that time
_HOPELESS_TIME = 10.0  # s, for a robot that is held off a goal which its point has reached
_OUT_OF_STEPS = Feedback(Status.BLOCKED, "budget", "the action steps ran out on the way")
_MISSED = Feedback(Status.UNREACHABLE, "missed", "the walker did not get nearer")


def go_to(robot: Controller, command: GoTo, job: Job, lead: SetpointWalk) -> Motion:
    place = [command.x, command.y, wrap_angle(command.yaw)]
    start = _stand(robot)
    origin = start[:2] if command.frame == "world" else (0, 0)
    if math.dist(place[:2], origin) > LONGEST_WALK:
        too_far = f"a place over {LONGEST_WALK:g} m away is beyond any room"
        return Feedback(Status.UNREACHABLE, "beyond_any_reach", too_far)
    goal = vector(place) if command.frame == "world" else start + rotation_z(start[2]) @ place
    journey = _Journey(robot, job, lead, goal, command.force)
    stopped = yield from journey.run()
    return with_left_over(stopped or Feedback(Status.OK), journey.left_over())


def _stand(robot: Controller) -> Array:
    footprint = robot.sensed.measured.footprint
    return vector([*footprint.position[:2], footprint.yaw])


def _way(start: Array, goal: Array) -> Array:
    """Along the axes of `start`."""
    way = rotation_z(-start[2]) @ (goal - start)
    way[2] = wrap_angle(way[2])
    return way


class _Journey:
    def __init__(
        self, robot: Controller, job: Job, lead: SetpointWalk, goal: Array, force: float
    ) -> None:
        self._robot, self._job, self._lead, self._goal = robot, job, lead, goal
        self._steps, self._whole_way = 0, max(self._remaining(), 1e-9)
        lead.force = force

    def left_over(self) -> Array:
        return _way(_stand(self._robot), self._goal)

    def run(self) -> Generator[Progress, None, Feedback | None]:
        robot, job = self._robot, self._job
        for attempt in range(_ATTEMPTS):
            if robot.stance and self._is_within(_CLOSE_ENOUGH if attempt else _THERE):
                return None
            spent, stopped = yield from straighten(robot, job, self.left_over())
            self._steps += spent
            if stopped:
                return stopped
            stopped = yield from self._walk()
            self._lead.halt()
            was_pushed = robot.pushes.touches
            stands = yield from wait_for_stance(robot, job)
            if not stands and not job.canceled:  # it may be stepping back from something
                stands = yield from wait_for_stance(robot, job)
            if stopped or not stands:
                return stopped or (CANCELED if job.canceled else NOT_STILL)
            if was_pushed:
                return None if self._is_within(1.0) else OBSTRUCTED
        return None if self._is_within(1.0) else _MISSED

    def _walk(self) -> Generator[Progress, None, Feedback | None]:
        robot, lead = self._robot, self._lead
        lead.catch_up()
        has_set_off, best, steps_stalled = False, self._remaining(), 0
        nearest, steps_no_nearer = best, 0
        while lead.is_walking or not has_set_off:
            if self._job.canceled or self._steps >= self._job.duration_steps:
                return CANCELED if self._job.canceled else _OUT_OF_STEPS
            lead.advance(self._next_velocity())
            if not has_set_off:
                lead.set_off()
                has_set_off = lead.is_walking
            if lead.walk_on():
                return OBSTRUCTED
            remaining, steps_stalled = self._remaining(), steps_stalled + 1
            if remaining < best - _STALL_WAY or not lead.velocity.any():
                best, steps_stalled = remaining, 0
            steps_no_nearer += 1
            if remaining < nearest - _STALL_WAY:
                nearest, steps_no_nearer = remaining, 0
            is_stalled = steps_stalled * robot.step_time > _STALL_TIME
            if is_stalled or steps_no_nearer * robot.step_time > _HOPELESS_TIME:
                return OBSTRUCTED
            self._steps += 1
            yield Progress(Phase.MOVING, max(1 - remaining / self._whole_way, 0.0))
        return None

    def _next_velocity(self) -> Array:
        """Of the point. It turns as early as it can, and comes to rest on the goal."""
        way, last = _way(self._lead.point, self._goal), self._lead.velocity
        top = np.minimum(_CRUISE, _RESERVE * top_velocity(self._robot, way))
        if way[0] < 0:
            top[0] = min(top[0], _BACKWARDS)
        turn = self._pace(abs(way[2]), abs(last[2]), top[2], _TURN_ACCELERATION)
        distance = norm(way[:2])
        direction = way[:2] / max(distance, 1e-9)
        fastest = 1 / max(norm(direction / top[:2]), 1e-9)
        fastest *= 1 - (1 - _WHILE_TURNING) * turn / top[2]
        speed = self._pace(distance, norm(last[:2]), fastest, _ACCELERATION)
        return vector([*speed * direction, math.copysign(turn, way[2])])

    def _pace(self, distance: float, last: float, top: float, acceleration: float) -> float:
        step_time = self._robot.step_time
        if distance < 1e-3:
            return 0.0
        stoppable = math.sqrt(2 * acceleration * distance)
        return min(top, last + acceleration * step_time, stoppable, distance / step_time)

    def _remaining(self) -> float:
        way = self.left_over()
        return norm(way[:2]) + abs(float(way[2]))

    def _is_within(self, share: float) -> bool:
        (distance, degrees), way = self._robot.policy.gait.arrival, self.left_over()
        return norm(way[:2]) <= share * distance and abs(way[2]) <= share * math.radians(degrees)
