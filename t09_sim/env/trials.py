"""Measures what the robot really does: commanded against achieved, at rest, on an open floor."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.control.steering import arc
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.simulation import Simulation
from t09_sim.robot.reports import Feedback, Status

_WALK_TOLERANCE, _WALK_SHARE = 0.03, 0.1
_TURN_TOLERANCE = math.radians(3)
_DRIFT_TOLERANCE = 0.01
_CROUCHED_HEIGHT, _HEIGHT_TOLERANCE = 0.36, 0.05


@dataclass(frozen=True)
class Trial:
    """One move: what was commanded and what was achieved, in `unit`."""

    name: str
    unit: str
    commanded: float
    achieved: float
    error: float  # for a move, in all directions together
    tolerance: float
    status: str

    @property
    def passed(self) -> bool:
        return self.status == Status.OK and self.error <= self.tolerance


class Trials:
    """An episode without a budget, with the robot far from anything else."""

    def __init__(self, simulation: Simulation, seed: int = 0) -> None:
        setup = make_setup(simulation, seed, 0)
        scene, (length, width, _) = setup.scene, setup.scene.room_size
        if scene.subject and scene[scene.subject].is_free:
            corner = (length / 2 - 0.3, width / 2 - 0.3, scene[scene.subject].extent[2] / 2)
            scene = scene.moved(scene.subject, corner)
        scene = replace(scene, robot_start=(-length / 7, 0.0, 0.0))
        self.episode = Episode(simulation, replace(setup, scene=scene, commands_max=0, steps_max=0))
        self.robot, self._simulation = simulation.robot, simulation

    def send(self, **command: object) -> Feedback:
        return self.episode.execute(json.dumps(command)).feedback

    def stand(self, duration: float) -> Trial:
        start = self.robot.body.pelvis.position
        status = self.send(duration=duration).status
        drift = norm(self.robot.body.pelvis.position - start)
        return Trial(f"stand for {duration:g} s", "m", 0, drift, drift, _DRIFT_TOLERANCE, status)

    def walk(self, vx: float, vy: float, duration: float) -> Trial:
        goal, reached, status = self._travel(vx, vy, 0, duration)
        distance, name = norm(goal[:2]), f"walk at ({vx:g}, {vy:g}) m/s for {duration:g} s"
        along = float(reached[:2] @ goal[:2]) / distance
        tolerance = _WALK_TOLERANCE + _WALK_SHARE * distance
        return Trial(name, "m", distance, along, norm((goal - reached)[:2]), tolerance, status)

    def turn(self, wz: float, duration: float) -> Trial:
        goal, reached, status = self._travel(0, 0, wz, duration)
        error, name = wrap_angle(reached[2] - goal[2]), f"turn at {wz:g} rad/s for {duration:g} s"
        return Trial(name, "rad", goal[2], goal[2] + error, abs(error), _TURN_TOLERANCE, status)

    def squat(self, level: float, height: float) -> Trial:
        status = self.send(kind="squat", level=level).status
        achieved = float(self.robot.body.pelvis.position[2])
        name = f"squat to level {level:g}: pelvis height"
        return Trial(name, "m", height, achieved, abs(achieved - height), _HEIGHT_TOLERANCE, status)

    def reach(self, arm: str, dpos: tuple[float, float, float]) -> Trial:
        start, shift = self.robot.palm(arm).position, rotation_z(self.robot.body.pelvis.yaw) @ dpos
        status = self.send(kind="eef", arm=arm, dpos=dpos).status
        self.send(kind="squat", level=self.robot.level)
        moved = self.robot.palm(arm).position - start
        tolerance = self._simulation.config.robot.eef.position_tolerance
        name, along = f"move the {arm} palm", float(moved @ shift) / norm(shift)
        return Trial(name, "m", norm(shift), along, norm(moved - shift), tolerance, status)

    def qualify(self) -> Iterator[Trial]:
        """Each thing that the task asks of a walking policy, and each hand-over."""
        standing = float(self.robot.body.pelvis.position[2])
        yield self.stand(10)
        yield self.walk(0.4, 0, 3)
        yield self.walk(-0.2, 0, 2)
        yield self.walk(0, 0.2, 2)
        yield self.walk(0, -0.2, 2)
        yield self.turn(0.5, 2)
        yield self.turn(-0.8, 2)
        yield self.squat(1, _CROUCHED_HEIGHT)
        yield self.reach("right", (0, -0.05, -0.08))
        yield self.squat(0, standing)
        yield self.walk(0.2, 0, 2)
        yield self.stand(10)

    def sample(self, seed: int) -> Iterator[Trial]:
        """Random moves from the ranges for which the manual promises its tolerances."""
        draw, step_time = random.Random(seed), self._simulation.step_time

        def duration(shortest: float) -> float:
            return round(draw.uniform(shortest, 4) / step_time) * step_time

        yield self.walk(draw.choice([0.4, draw.uniform(-0.3, 0.4)]), 0, duration(2))
        yield self.turn(draw.uniform(-0.8, 0.8), duration(0.04))
        yield self.walk(0, draw.choice([-0.2, 0.2, draw.uniform(-0.2, 0.2)]), duration(2))
        scale = 0.2 * draw.random() ** 2
        yield self.walk(draw.uniform(-scale, scale), draw.uniform(-scale, scale), duration(2))
        yield self.reach(
            "left", (draw.uniform(0, 0.1), draw.uniform(0, 0.1), draw.uniform(-0.1, 0.1))
        )
        yield self.stand(10)
        self.send(kind="squat", level=draw.choice([1, draw.random()]))
        yield self.reach(
            "right", (draw.uniform(-0.08, 0.05), -draw.uniform(0, 0.08), draw.uniform(-0.1, 0.1))
        )

    def _travel(self, vx: float, vy: float, wz: float, duration: float) -> tuple[Array, Array, str]:
        start = self.robot.body.pelvis
        status = self.send(vx=vx, vy=vy, wz=wz, duration=duration).status
        rest = self.send(kind="squat", level=0).status  # which waits for stillness
        end = self.robot.body.pelvis
        reached = rotation_z(-start.yaw) @ (end.position - start.position)
        reached[2] = end.yaw - start.yaw
        return arc(vector([vx, vy, wz]), duration), reached, rest if status == Status.OK else status
