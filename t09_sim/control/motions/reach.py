"""The `reach` command."""

import math

from t09_sim.common.geometry import Pose, rotation_from_rpy, vector
from t09_sim.control.commands import Reach
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import Job, Motion
from t09_sim.control.motions.palms import PalmOrder, move_palms
from t09_sim.robot.reports import Feedback, Status

_WORLD = Pose.from_list([0, 0, 0, 1, 0, 0, 0])
_FARTHEST = 1.5  # m from the pelvis


def reach(robot: Controller, command: Reach, job: Job) -> Motion:
    # As the agent last saw it, even if the robot has yet to come to rest.
    frame = robot.sensed.measured.footprint if command.frame == "base" else _WORLD
    targets = {}
    for side, wanted in (("left", command.left), ("right", command.right)):
        if wanted is None:
            continue
        distance = math.dist(wanted.position, frame.to_local(robot.pelvis.position))
        if distance > _FARTHEST:
            return Feedback(
                Status.UNREACHABLE,
                "beyond_any_reach",
                f"in the {command.frame} frame, the {side} target is {distance:.3g} m from the "
                "pelvis, which is beyond any reach",
            )
        rotation = robot.sensed.palm(side).rotation
        if wanted.rpy is not None:
            angles = [math.remainder(angle, math.tau) for angle in wanted.rpy]
            rotation = frame.rotation @ rotation_from_rpy(angles)
        position = frame.apply(wanted.position)
        if command.point == "grasp":
            mirror = vector([1, -1 if side == "left" else 1, 1])
            position = position - rotation @ (mirror * robot.config.grasp.point)
        targets[side] = Pose.from_rotation(position, rotation)
    order = PalmOrder(targets, frame.rotation, leans=command.torso == "free", force=command.force)
    return (yield from move_palms(robot, order, job))
