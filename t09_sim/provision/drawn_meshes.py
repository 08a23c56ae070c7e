"""The robot's meshes for pictures: finer than those that the engines collide with."""

from functools import partial
from pathlib import Path

from t09_sim.common.console import track
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.cache import cached_folder
from t09_sim.provision.light_robot import light_robot_folder

_RECIPE = 1  # raise it when _reduce changes, so that cached copies are built again
# Faces for each square centimetre. The hands fill the wrist cameras, from a few centimetres away.
_DENSITIES = {"palm": 4.0, "hand": 17.0, "wrist": 3.0, "logo": 8.0, "head": 2.0, "torso": 0.8}
_DENSITY, _FEWEST_FACES = 1.2, 200


def drawn_mesh_folder() -> Path:
    """Its files have the names of the URDF's meshes."""
    names = sorted(file.name for file in (light_robot_folder() / "meshes").iterdir())
    return cached_folder(f"{ROBOT.cache_name}-drawn{_RECIPE}", partial(_reduce, names))


def _reduce(names: list[str], folder: Path) -> None:
    import trimesh  # slow to import, and needed once

    for name in track(names, "Preparing the robot's meshes for drawing"):
        mesh = trimesh.load_mesh(ROBOT.fetch() / "meshes" / name)
        density = next((each for part, each in _DENSITIES.items() if part in name), _DENSITY)
        faces = max(round(density * mesh.area * 1e4), _FEWEST_FACES)
        if len(mesh.faces) > faces:
            mesh = mesh.simplify_quadric_decimation(face_count=faces, aggression=3)
        mesh.export(folder / name, file_type="stl")
