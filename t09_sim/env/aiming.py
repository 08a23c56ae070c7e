"""Stored commands, for a robot that is not quite where it was when they were given.

`base` and `eef` move relative to the robot, so repeated blindly, they would add up every small
difference. Each is aimed at the place in the world that it meant.
"""

import json
import math
from contextlib import suppress

import numpy as np
from scipy.spatial.transform import Rotation

from t09_sim.common.geometry import Pose, rotation_from_rpy, rotation_z, vector, wrap_angle
from t09_sim.control import commands
from t09_sim.control.steering import arc
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.requests import RejectedError, parse_object
from t09_sim.scene.state import SceneState


def aim_again(text: str, then: SceneState, now: SceneState, config: RobotConfig) -> str:
    """The command that leads from `now` to where `text` led from `then`."""
    with suppress(RejectedError):
        fields = parse_object(text)
        command, _ = commands.check_command(fields, config)
        if isinstance(command, commands.Base):
            return json.dumps(fields | _aim_walk(command, then.pelvis, now.pelvis))
        if isinstance(command, commands.Eef):
            return json.dumps(fields | _aim_palm(command, then, now))
    return text


def _aim_walk(command: commands.Base, then: Pose, now: Pose) -> dict[str, float]:
    velocity = vector([command.vx, command.vy, command.wz])
    if not velocity.any() or not command.duration:
        return {}
    way = arc(velocity, command.duration)
    turn = way[2] + wrap_angle(then.yaw - now.yaw)
    chord = np.sinc(turn / math.tau)
    if not velocity[:2].any() or abs(chord) < 0.2:  # a turn stays one; a full circle has no chord
        return {"wz": turn / command.duration}
    offset = then.position + rotation_z(then.yaw) @ (way * [1, 1, 0]) - now.position
    vx, vy, _ = rotation_z(-now.yaw - turn / 2) @ offset / chord / command.duration
    return {"vx": vx, "vy": vy, "wz": turn / command.duration}


def _aim_palm(command: commands.Eef, then: SceneState, now: SceneState) -> dict[str, object]:
    was, is_now = (it.left_palm if command.arm == "left" else it.right_palm for it in (then, now))
    axes = rotation_z(then.pelvis.yaw) if command.frame == "base" else np.eye(3)
    shift = was.position + axes @ vector(command.dpos) - is_now.position
    target = axes @ rotation_from_rpy(command.drpy) @ axes.T @ was.rotation
    turn = Rotation.from_matrix(target @ is_now.rotation.T).as_euler("xyz")
    return {"frame": "world", "dpos": shift.tolist(), "drpy": turn.tolist()}
