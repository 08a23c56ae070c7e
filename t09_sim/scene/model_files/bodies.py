"""The rigid bodies of a model, and their parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from t09_sim.common.errors import InputError
from t09_sim.scene.meshes import Mesh, Surface
from t09_sim.scene.model_files.convex import split_into_convex
from t09_sim.scene.parts import Joint, Part, Point, as_point

_LONGEST, _THINNEST = 5.0, 1e-4  # m


@dataclass(frozen=True)
class Body:
    """In the frame of the model's origin."""

    name: str
    parts: Sequence[Part]
    mass: float = 0.0
    joint: Joint | None = None


def drawn_part(surface: Surface, color: Point | None, source: str) -> Part:
    return replace(_mesh_part([surface], source), color=color, solid=False)


def solid_part(surfaces: Sequence[Surface], source: str, name: str) -> Part:
    """Its box is that of the surfaces, so that it does not depend on how they were split."""
    whole = _mesh_part(surfaces, source, split_into_convex(_checked(surfaces), name))
    return replace(whole, visible=False)


def _checked(surfaces: Sequence[Surface]) -> Sequence[Surface]:
    vertices = np.concatenate([surface.vertices for surface in surfaces])
    if not np.isfinite(vertices).all():
        raise InputError("a vertex is no finite number; export it again")
    length = np.ptp(vertices, axis=0).max()
    if length > _LONGEST:
        raise InputError(
            f"a mesh is {length:.0f} m long, and the limit is {_LONGEST:g}; if it is in "
            "millimetres, add scale=0.001, or for centimetres 0.01"
        )
    return surfaces


def _mesh_part(outline: Sequence[Surface], source: str, kept: Sequence[Surface] = ()) -> Part:
    vertices = np.concatenate([surface.vertices for surface in _checked(outline)])
    low, high = vertices.min(axis=0).round(6), vertices.max(axis=0).round(6)
    middle, size = (low + high) / 2, np.maximum(high - low, _THINNEST)
    unit = [replace(each, vertices=(each.vertices - middle) / size) for each in kept or outline]
    return Part("box", as_point(size), as_point(middle), mesh=Mesh.encode(source, unit))
