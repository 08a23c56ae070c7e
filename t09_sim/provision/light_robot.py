"""A copy of the robot's model with far fewer faces, which a CPU can render."""

import xml.etree.ElementTree as ET
from pathlib import Path

from t09_sim.common.console import track
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.cache import cached_folder

_RECIPE = 1  # raise it when _reduce changes, so that cached copies are built again
_FACES = {"torso": 2400, "head": 1400, "knee": 800, "palm": 400, "hand": 160, "wrist": 300}
_DEFAULT_FACES = 600
# These are assemblies of many small parts, which decimation turns into spikes. Their convex hulls
# look clean in the wrist cameras, and are the shapes that engines collide with in any case.
_DRAWN_AS_HULL = ("hand", "wrist", "pelvis_contour")


def light_robot_folder() -> Path:
    """It is laid out as the original is."""
    return cached_folder(f"{ROBOT.cache_name}-light{_RECIPE}", _reduce)


def _reduce(folder: Path) -> None:
    import trimesh  # slow to import, and needed once

    original = ROBOT.fetch()
    urdf, names = ET.parse(original / ROBOT.key_file), set()
    for element in urdf.iter("mesh"):
        name = Path(element.attrib["filename"]).name
        names.add(name)
        element.set("filename", f"../meshes/{name}")
    (folder / "meshes").mkdir()
    (folder / "urdf").mkdir()
    for name in track(sorted(names), "Reducing the robot's meshes"):
        mesh = trimesh.load_mesh(original / "meshes" / name)
        faces = next((count for part, count in _FACES.items() if part in name), _DEFAULT_FACES)
        if any(part in name for part in _DRAWN_AS_HULL):
            mesh = mesh.convex_hull
        if len(mesh.faces) > faces:
            mesh = mesh.simplify_quadric_decimation(face_count=faces)
        mesh.export(folder / "meshes" / name, file_type="stl")
    urdf.write(folder / ROBOT.key_file)
