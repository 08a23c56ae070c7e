"""The part of a simulator's start that is the same for every episode."""

from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import product

import numpy as np

from t09_sim.backends.catalog import import_ahead
from t09_sim.drawing.context import import_opengl
from t09_sim.drawing.pieces import list_robot_pieces, list_scene_pieces
from t09_sim.drawing.shadows import ShadowCaster
from t09_sim.recording.manifest import software_versions
from t09_sim.robot.cameras import add_noise
from t09_sim.robot.description import load_description
from t09_sim.robot.kinematics import Kinematics
from t09_sim.robot.self_collision import may_touch
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask


@cache
def warm_up(backend: str) -> None:
    """Fill the caches of a process whose copies will simulate. It starts no thread."""
    with suppress(Exception):  # a copy meets the same failure, and is the one to report it
        config, robot = Config.from_dict(), load_description()
        cameras = config.robot.cameras
        Kinematics(robot)
        robot.mujoco_spec("collision").compile()  # MuJoCo keeps the meshes
        add_noise(np.zeros((cameras.height, cameras.width, 3), np.uint8), cameras.noise, (0,))
        import_opengl()
        import_module("t09_sim.drawing.canvas")
        software_versions()
        for link, other in product(robot.links, repeat=2):
            may_touch(link, other)
        scene = LoadedTask(config).draw(0, 0).scene.as_stored()
        ShadowCaster(scene, list_robot_pieces(robot))
        list_scene_pieces(scene)  # which keeps the usual room's textures
        import_ahead(backend)
