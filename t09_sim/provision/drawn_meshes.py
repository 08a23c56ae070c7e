"""The robot's meshes for pictures: finer than those that the engines collide with.

Beside each is a file with ever coarser copies of it, for views from further away.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.console import track
from t09_sim.common.geometry import Array, vector
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.cache import cached_folder
from t09_sim.provision.light_robot import light_robot_folder

_RECIPE = 2  # raise it when _reduce changes, so that cached copies are built again
# Faces for each square centimetre. The hands fill the wrist cameras, from a few centimetres away.
_DENSITIES = {"palm": 4.0, "hand": 17.0, "wrist": 3.0, "logo": 8.0, "head": 2.0, "torso": 0.8}
_DENSITY, _FEWEST_FACES = 1.2, 200
_FINEST_CELL = 0.0007  # m
# For each further level: the cell, m, and the share of the last one's faces that it aims for.
_LEVELS = ((0.002, 0.7), (0.004, 0.6), (0.006, 0.6), (0.01, 0.6), (0.02, 0.6))
_COARSEST = 50  # faces
_PROBES, _PROBE_SHARE = 300, 0.9  # a level's error is what so many points of it are within


@dataclass(frozen=True, eq=False)
class Level:
    """A mesh, and by how many metres it is off the finest."""

    points: Array
    faces: NDArray[np.int32]
    error: float = 0.0


def drawn_mesh_folder() -> Path:
    """Its files have the names of the URDF's meshes."""
    names = sorted(file.name for file in (light_robot_folder() / "meshes").iterdir())
    return cached_folder(f"{ROBOT.cache_name}-drawn{_RECIPE}", partial(_reduce, names))


def read_levels(mesh: Path) -> list[Level]:
    """From fine to coarse. A mesh from another folder has only itself."""
    if not mesh.with_suffix(".npz").exists():
        import trimesh

        whole = trimesh.load_mesh(mesh)
        return [Level(vector(whole.vertices), whole.faces)]
    with np.load(mesh.with_suffix(".npz")) as file:
        return [
            Level(vector(file[f"points_{index}"]), file[f"faces_{index}"], error)
            for index, error in enumerate(file["errors"].tolist())
        ]


def _reduce(names: list[str], folder: Path) -> None:
    import trimesh  # slow to import, and needed once

    for name in track(names, "Preparing the robot's meshes for drawing"):
        mesh = trimesh.load_mesh(ROBOT.fetch() / "meshes" / name)
        density = next((each for part, each in _DENSITIES.items() if part in name), _DENSITY)
        faces = max(round(density * mesh.area * 1e4), _FEWEST_FACES)
        if len(mesh.faces) > faces:
            mesh = mesh.simplify_quadric_decimation(face_count=faces, aggression=3)
        mesh = _weld(mesh, _FINEST_CELL)
        mesh.export(folder / name, file_type="stl")
        _write_levels(mesh, (folder / name).with_suffix(".npz"))


def _write_levels(finest: Any, file: Path) -> None:
    meshes, errors = [finest], [0.0]
    for cell, share in _LEVELS:
        mesh, faces = _weld(meshes[-1], cell), round(share * len(meshes[-1].faces))
        if faces < _COARSEST:
            break
        if len(mesh.faces) > faces:
            mesh = mesh.simplify_quadric_decimation(face_count=faces, aggression=3)
        meshes.append(_weld(mesh, cell))
        apart = _distance(meshes[-1], finest), _distance(finest, meshes[-1])
        errors.append(max(*apart, errors[-1]))
    arrays: dict[str, Any] = {"errors": errors}
    for index, mesh in enumerate(meshes):
        arrays[f"points_{index}"], arrays[f"faces_{index}"] = _in_drawing_order(mesh)
    np.savez(file, **arrays)


def _weld(mesh: Any, cell: float) -> Any:
    """Join the points in each cell of a grid. Decimation leaves thousands of slivers otherwise."""
    import trimesh

    cells = np.floor(mesh.vertices / cell).astype(int) @ [1, 2**16, 2**32]
    owners = np.unique(cells, return_inverse=True)[1]
    points = np.column_stack([np.bincount(owners, axis) for axis in mesh.vertices.T])
    faces = owners[mesh.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    from_lowest = (faces.argmin(axis=1)[:, None] + np.arange(3)) % 3
    faces = np.unique(np.take_along_axis(faces, from_lowest, axis=1), axis=0)
    welded = trimesh.Trimesh(points / np.bincount(owners)[:, None], faces, process=False)
    welded.remove_unreferenced_vertices()
    return welded


def _distance(mesh: Any, other: Any) -> float:
    """Within which most of one surface is from the other."""
    import trimesh
    from scipy.spatial import KDTree

    probes, _ = trimesh.sample.sample_surface(mesh, _PROBES, seed=0)
    marks, owners = trimesh.sample.sample_surface(other, 20 * _PROBES, seed=0)
    _, near = KDTree(marks).query(probes, k=6)
    probes = np.repeat(probes, near.shape[1], axis=0)
    closest = trimesh.triangles.closest_point(other.triangles[owners[near.ravel()]], probes)
    gaps = np.linalg.norm(closest - probes, axis=1).reshape(near.shape).min(axis=1)
    return float(np.nanquantile(gaps, _PROBE_SHARE))


def _in_drawing_order(mesh: Any) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Neighbours follow each other, since OpenGL remembers only the last few points."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    order = reverse_cuthill_mckee(mesh.edges_sparse.tocsr())
    faces = np.argsort(order)[mesh.faces]
    faces = faces[np.argsort(faces.min(axis=1), kind="stable")]
    return mesh.vertices[order].astype(np.float32), faces.astype(np.int32)
