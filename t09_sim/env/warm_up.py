"""The part of a simulator's start that is the same for every episode."""

from contextlib import suppress
from functools import cache

import numpy as np

from t09_sim.backends.catalog import import_ahead
from t09_sim.drawing.context import import_opengl
from t09_sim.drawing.pieces import list_robot_pieces
from t09_sim.robot.cameras import add_noise
from t09_sim.robot.description import load_description
from t09_sim.robot.kinematics import Kinematics
from t09_sim.tasks.config import Config


@cache
def warm_up(backend: str) -> None:
    """Fill the caches of a process whose copies will simulate. It starts no thread."""
    with suppress(Exception):  # a copy meets the same failure, and is the one to report it
        config, robot = Config.from_dict(), load_description()
        cameras = config.robot.cameras
        Kinematics(robot)
        robot.mujoco_spec("collision").compile()  # MuJoCo keeps the meshes
        list_robot_pieces(robot)
        add_noise(np.zeros((cameras.height, cameras.width, 3), np.uint8), cameras.noise, (0,))
        import_opengl()
        import_ahead(backend)
