"""A part's mesh, for programs that draw it themselves."""

import hashlib
from pathlib import Path
from typing import Any

from t09_sim.provision.cache import cached_folder
from t09_sim.provision.mesh_package import packaged_mesh_folder
from t09_sim.scene.entities import Entity
from t09_sim.scene.parts import Part


def to_trimesh(part: Part, entity: Entity) -> Any:
    import trimesh  # slow to import, and most scenes have no mesh

    meshes = []
    for surface in part.surfaces:
        color = (1, 1, 1) if surface.picture else part.color or entity.color
        material = trimesh.visual.material.PBRMaterial(
            baseColorFactor=[*(round(255 * each) for each in color), 255],
            baseColorTexture=surface.picture,
            metallicFactor=0,
            roughnessFactor=0.9,
        )
        look = trimesh.visual.TextureVisuals(surface.uv, material)
        mesh = trimesh.Trimesh(surface.vertices, surface.faces, visual=look, process=False)
        mesh.vertex_normals  # noqa: B018 (an export has them only once they are worked out)
        meshes.append(mesh)
    return meshes[0] if len(meshes) == 1 else trimesh.util.concatenate(meshes)


def export_for_rviz(part: Part, entity: Entity) -> Path:
    """An OBJ among the robot's meshes, so that a bag can name it by their package."""

    def write(folder: Path) -> None:
        to_trimesh(part, entity).export(folder / "part.obj")

    digest = hashlib.sha256(repr((part.mesh, part.size, part.color, entity.color)).encode())
    folder = packaged_mesh_folder() / f"part-{digest.hexdigest()[:16]}"
    return cached_folder(folder, write) / "part.obj"
