"""The convex pieces that engines collide with in place of a mesh."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import trimesh

from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array
from t09_sim.provision.cache import cached_folder
from t09_sim.scene.meshes import Mesh, Surface

_SETTINGS = {
    "maxConvexHulls": 32,
    "resolution": 100_000,  # voxels
    "maxNumVerticesPerCH": 32,
    "asyncACD": False,  # its threads give other pieces each time
}
_NEARLY_CONVEX = 0.97  # of its hull's volume
_MOST_CORNERS = 64  # that PhysX takes on a GPU
_THINNEST = 0.0005  # m


def split_into_convex(surfaces: Sequence[Surface], name: str) -> list[Surface]:
    """Of what they enclose together, in metres. Raises InputError if that is flat."""
    whole = trimesh.util.concatenate([trimesh.Trimesh(it.vertices, it.faces) for it in surfaces])
    if _thickness(whole.vertices) < _THINNEST:
        raise InputError(
            "a mesh is flat or tiny, so nothing could touch it; give it a thickness of "
            f"{_THINNEST * 1000:g} mm or more, or another scale"
        )
    hull = whole.convex_hull
    is_convex = whole.is_watertight and abs(whole.volume) > _NEARLY_CONVEX * hull.volume
    if is_convex and len(hull.vertices) <= _MOST_CORNERS:
        return [Surface(np.array(hull.vertices), np.array(hull.faces))]
    settings = _SETTINGS
    if is_convex:
        settings = settings | {"maxConvexHulls": 1, "maxNumVerticesPerCH": _MOST_CORNERS}

    def decompose(folder: Path) -> None:
        say(f"Splitting {name} into convex pieces (once)")
        found = trimesh.decomposition.convex_decomposition(whole, **settings)
        pieces = [_wrap(each["vertices"].clip(*whole.bounds)) for each in found]
        (folder / "pieces.txt").write_text(Mesh.encode(name, pieces).encoded)

    inputs = whole.vertices.tobytes() + whole.faces.tobytes() + repr(settings).encode()
    folder = cached_folder(f"convex-{hashlib.sha256(inputs).hexdigest()[:16]}", decompose)
    return Mesh(name, (folder / "pieces.txt").read_text()).surfaces


def _wrap(points: Array) -> Surface:
    """Their hull. An open mesh gives sheets, which no engine can use, so those are thickened."""
    _, axes = np.linalg.eigh(np.cov(points.T))
    for axis in axes.T:
        if np.ptp(points @ axis) < _THINNEST:
            points = np.concatenate([points - axis * _THINNEST, points + axis * _THINNEST])
    hull = trimesh.convex.convex_hull(points)
    return Surface(np.array(hull.vertices), np.array(hull.faces))


def _thickness(points: Array) -> float:
    _, axes = np.linalg.eigh(np.cov(points.T))
    return float(np.ptp(points @ axes, axis=0).min())
