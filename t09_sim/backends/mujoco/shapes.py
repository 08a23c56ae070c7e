"""Entities and their parts as MuJoCo's geoms."""

from typing import Any

import mujoco

from t09_sim.scene.entities import Entity
from t09_sim.scene.meshes import Surface
from t09_sim.scene.parts import Part


def geom_size(thing: Entity | Part) -> tuple[float, float, float]:
    x, y, z = (edge / 2 for edge in thing.size)
    return {"box": (x, y, z), "sphere": (x, 0, 0), "cylinder": (x, z, 0)}[thing.shape]


def add_geom(body: Any, thing: Entity | Part, **settings: Any) -> Any:
    kind = getattr(mujoco.mjtGeom, f"mjGEOM_{thing.shape.upper()}")
    return body.add_geom(type=kind, size=geom_size(thing), **settings)


def add_solid_part(spec: mujoco.MjSpec, body: Any, part: Part, **settings: Any) -> list[Any]:
    """A geom for each of its convex solids."""
    settings |= {"pos": part.position, "quat": part.pose.quat}
    if not part.mesh:
        return [add_geom(body, part, **settings)]
    meshes = [_add_mesh(spec, surface) for surface in part.surfaces]
    kind = mujoco.mjtGeom.mjGEOM_MESH
    return [body.add_geom(type=kind, meshname=mesh.name, **settings) for mesh in meshes]


def add_visible_part(spec: mujoco.MjSpec, body: Any, part: Part, entity: Entity) -> None:
    """For rays, with the colour from which their intensity comes."""
    settings = {"pos": part.position, "quat": part.pose.quat}
    if not part.mesh:
        add_geom(body, part, rgba=(*(part.color or entity.color), 1), **settings)
    for surface in part.surfaces:
        mesh = _add_mesh(spec, surface)
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # it need not be closed
        color = (1, 1, 1) if surface.picture else part.color or entity.color
        kind = mujoco.mjtGeom.mjGEOM_MESH
        body.add_geom(type=kind, meshname=mesh.name, rgba=(*color, 1), **settings)


def _add_mesh(spec: mujoco.MjSpec, surface: Surface) -> Any:
    mesh = spec.add_mesh(uservert=surface.vertices.ravel(), userface=surface.faces.ravel())
    mesh.name = f"part/{len(spec.meshes)}"
    return mesh
