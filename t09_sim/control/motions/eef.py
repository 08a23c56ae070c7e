"""The `eef` command."""

import math

import numpy as np

from t09_sim.common.geometry import (
    Pose,
    rotation_from_rpy,
    rotation_z,
    vector,
)
from t09_sim.control.commands import Eef
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import (
    Job,
    Motion,
)
from t09_sim.control.motions.palms import PalmOrder, move_palms
from t09_sim.robot.reports import Feedback, Status


def move_palm(robot: Controller, command: Eef, job: Job) -> Motion:
    limits, side = robot.config.eef, command.arm
    if math.hypot(*command.dpos) > limits.max_distance or max(map(abs, command.drpy)) > math.pi:
        return Feedback(
            Status.UNREACHABLE,
            "beyond_any_reach",
            f"a dpos over {limits.max_distance:g} m or a drpy over pi is beyond any reach",
            remaining_translation=command.dpos,
        )
    # Relative to the state that the agent last saw, even if the robot has yet to come to rest.
    axes = rotation_z(robot.pelvis.yaw) if command.frame == "base" else np.eye(3)
    palm = robot.sensed.palm(side)
    turn = axes @ rotation_from_rpy(command.drpy) @ axes.T
    target = Pose.from_rotation(palm.position + axes @ vector(command.dpos), turn @ palm.rotation)

    order = PalmOrder({side: target}, axes, position_only=command.orient == "free")
    return (yield from move_palms(robot, order, job))
