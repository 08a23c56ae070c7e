"""Entities and their parts as MuJoCo's geoms."""

from typing import Any

import mujoco
import numpy as np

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


def add_drawn_part(spec: mujoco.MjSpec, body: Any, part: Part, entity: Entity) -> None:
    rgba = (*(part.color or entity.color), 1)
    settings = {"pos": part.position, "quat": part.pose.quat, "rgba": rgba, "material": "matt"}
    if not part.mesh:
        add_geom(body, part, **settings)
    for surface in part.surfaces:
        mesh = _add_mesh(spec, surface)
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, **settings)
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # it need not be closed
        if surface.picture and surface.uv is not None:
            mesh.usertexcoord = (surface.uv * [1, -1] + [0, 1]).ravel()
            mesh.userfacetexcoord = surface.faces.ravel()
            add_material(spec, mesh.name, np.asarray(surface.picture))
            geom.material, geom.rgba = mesh.name, (1, 1, 1, 1)


def add_material(spec: mujoco.MjSpec, name: str, pixels: Any) -> None:
    """A matt one, with that picture."""
    texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D)
    texture.height, texture.width, texture.nchannel = pixels.shape
    texture.data = pixels.tobytes()
    material = spec.add_material(name=name, texrepeat=(1, 1), specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


def _add_mesh(spec: mujoco.MjSpec, surface: Surface) -> Any:
    mesh = spec.add_mesh(uservert=surface.vertices.ravel(), userface=surface.faces.ravel())
    mesh.name = f"part/{len(spec.meshes)}"
    return mesh
