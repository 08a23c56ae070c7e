"""Whether a robot can stand up and walk off, after whatever it has been through."""

import json
from dataclasses import dataclass

from t09_sim.common.geometry import norm, rotation_z

TRIES = 3  # of a walk: the first can go on straightening up
CLEAR = 0.3  # m


@dataclass
class Outcome:
    records: list
    fallen: bool
    held_ball: bool
    stood_up: bool
    walked_off: bool


def send(episode, **command):
    return episode.execute(json.dumps(command, default=list)).feedback


def walk_along(episode, direction, speed, duration):
    vx, vy, _ = speed * direction @ rotation_z(episode.simulation.robot.body.pelvis.yaw)
    return {"vx": vx, "vy": vy, "duration": duration}


def get_away(episode, direction):
    """Whether one squat to level 0 stands the robot up, and whether it then walks off."""
    robot = episode.simulation.robot
    send(episode, kind="squat", level=0)
    stood_up, start = robot.level == 0, robot.body.pelvis.position
    for _ in range(TRIES):
        send(episode, **walk_along(episode, direction, 0.3, 3))
        if norm((robot.body.pelvis.position - start)[:2]) > CLEAR:
            return stood_up, send(episode, kind="squat", level=0).ok
    return stood_up, False
