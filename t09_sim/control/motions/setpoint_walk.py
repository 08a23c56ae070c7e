"""Walks after the point that a stream of velocities leads over the floor."""

from dataclasses import replace

import numpy as np

from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.control.controller import Controller
from t09_sim.control.modes import Mode
from t09_sim.control.motions.walking import Pilot, Walk, take_step, walk_with
from t09_sim.control.steering import Steering, arc

_AT_REST = vector([0.02, 0.02, 0.03])  # slower than this, the point only creeps
_WORTH_A_WALK = vector([0.07, 0.07, 0.15])  # m and rad that it may creep off
_LEASH = vector([0.4, 0.4, 0.9])  # it waits for a robot that is this far behind
_ARRIVED, _ARRIVED_TURN = 0.007, 0.1  # m, and the rad that stance makes up for
_SHOVE_GAIN, _MOST_SHOVE, _SHOVE_MEMORY = 1.5, 0.16, 0.6  # 1/s, m and s
_SIDEWAYS_IN_SHOVE = 0.25  # m/s; with more, Agile swings behind a cart until its feet cross
_SHORTEST_ARRIVAL, _LONGEST_ARRIVAL = 0.5, 2.5  # s after the point has stopped


def top_velocity(robot: Controller, velocity: Array) -> Array:
    return np.minimum(robot.config.base.max_speed, robot.policy.gait.top_speed(velocity))


def lead_on(point: Array, velocity: Array, time: float) -> Array:
    return vector(point + rotation_z(point[2]) @ arc(velocity, time))


class SetpointWalk(Pilot):
    """The point is (x, y, heading) in the world. The feet come to stand where it stops."""

    def __init__(self, robot: Controller) -> None:
        self._robot, self.point, self.velocity = robot, robot.ground, np.zeros(3)
        self._rested, self._is_moving = 0.0, False
        self._walk: Walk | None = None

    @property
    def wants_to_walk(self) -> bool:
        is_far = (np.abs(self._way()) > _WORTH_A_WALK).any()
        return self._robot.mode is not Mode.WALKING and bool(self._is_moving or is_far)

    def advance(self, velocity: Array) -> set[str]:
        """Move the point. Returns what was held back, as `walk_on` does."""
        robot, top = self._robot, top_velocity(self._robot, velocity)
        if robot.mode is Mode.REGROUPING:  # it steps away from something, and should stay away
            self.point = robot.ground
        self.velocity = velocity.clip(-top, top)
        self._is_moving = bool((np.abs(velocity) > _AT_REST).any())
        self._rested = 0.0 if self._is_moving else self._rested + robot.step_time
        self.point = lead_on(self.point, self.velocity, robot.step_time)
        if self._is_moving and robot.disturbances.drift.any():
            self.point = lead_on(self.point, robot.disturbances.drift, robot.step_time)
        way = self._way()
        is_leashed = (np.abs(way) > _LEASH).any()
        if is_leashed:
            self.point = robot.ground + rotation_z(robot.ground[2]) @ way.clip(-_LEASH, _LEASH)
        return {"speed"} if is_leashed or (np.abs(velocity) > top + 1e-6).any() else set()

    @property
    def is_walking(self) -> bool:
        return self._walk is not None

    def catch_up(self) -> None:
        """Bring the point to a robot that something else has moved."""
        if (np.abs(self._way()) > _WORTH_A_WALK).any():
            self.point = self._robot.ground

    def halt(self) -> None:
        self._walk, self.velocity = None, np.zeros(3)
        self._robot.stop()

    def set_off(self) -> None:
        robot = self._robot
        if robot.mode is not Mode.REGROUPING:
            self._steering = Steering(
                replace(robot.policy.gait, lag=robot.policy.gait.trailing, last_step=0)
            )
            self._shove, self._since_shove = 0.0, _SHOVE_MEMORY
            self._walk, self._rested = walk_with(robot, self), 0.0

    def walk_on(self) -> set[str]:
        """One step of the walk, if there is one."""
        was_blocked = take_step(self._walk) if self._walk else None
        if was_blocked is not None:
            self._walk = None
        if was_blocked:
            self.point = self._robot.ground
            return {"obstacle"}
        return set()

    @property
    def direction(self) -> Array:
        return self.velocity if self._is_moving else self._way()

    @property
    def final_heading(self) -> float:
        return float(self.point[2])

    def steer(self) -> Array | None:
        robot, way, pose = self._robot, self._way(), self._robot.ground
        if self._has_arrived(way):
            return None
        goal = pose + rotation_z(pose[2]) @ (way + self._lean_into_load(way))
        pelvis_share = 1 - robot.policy.gait.setpoint_feet_share
        pose[:2] += pelvis_share * (robot.pelvis.position[:2] - pose[:2])
        command = self._steering.command(pose, goal, self.velocity, robot.step_time)
        if self._since_shove < _SHOVE_MEMORY:
            command[1] = np.clip(command[1], -_SIDEWAYS_IN_SHOVE, _SIDEWAYS_IN_SHOVE)
        return command

    def _lean_into_load(self, way: Array) -> Array:
        """How much further to aim: a walker that pushes a cart or a door stays short otherwise."""
        robot = self._robot
        is_shoving = robot.pushes.touches and robot.pushes.handling.on_movable
        self._since_shove = 0.0 if is_shoving else self._since_shove + robot.step_time
        if self._since_shove < _SHOVE_MEMORY:
            shove = self._shove + _SHOVE_GAIN * robot.step_time * way[0]
            self._shove = min(max(shove, 0.0), _MOST_SHOVE)
        else:
            self._shove *= 1 - robot.step_time / _SHOVE_MEMORY
        return vector([self._shove, 0, 0])

    def _has_arrived(self, way: Array) -> bool:
        shift = self._robot.policy.stopping_shift()
        if self._rested < _SHORTEST_ARRIVAL or shift is None:
            return False
        slack = 1 + 3 * (self._rested / _LONGEST_ARRIVAL) ** 3
        is_there = norm(way[:2] - shift) < slack * _ARRIVED and abs(way[2]) < _ARRIVED_TURN
        return is_there or self._rested > _LONGEST_ARRIVAL

    def _way(self) -> Array:
        """From the robot to the point, along the robot's axes."""
        ground = self._robot.ground
        way = rotation_z(-ground[2]) @ (self.point - ground)
        way[2] = wrap_angle(way[2])
        return way
