"""OBJ, STL and GLB, through trimesh."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import vector
from t09_sim.scene.meshes import Surface
from t09_sim.scene.model_files.sources import MOST_PIXELS, MOST_SHAPES, Sources, require_few_faces
from t09_sim.scene.parts import Point, as_point

_Y_UP_TO_Z_UP = vector([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # glTF's axes


class _Neighbours(trimesh.resolvers.FilePathResolver):
    """Keeps what went wrong: trimesh would go on without a material or a texture."""

    def __init__(self, file: Path, sources: Sources) -> None:
        super().__init__(str(file))
        self._folder, self._sources = file.parent, sources
        self.problems: list[InputError] = []

    def get(self, name: str) -> bytes:
        file = self._folder / name.strip().replace("\\", "/")
        try:
            content = self._sources.read(file)
            if file.suffix.lower() not in (".mtl", ".bin"):
                _check_picture(file, content)
        except InputError as problem:
            self.problems.append(problem)
            raise
        return content


def read_mesh_file(file: Path, sources: Sources) -> list[tuple[Surface, Point | None]]:
    """Its surfaces, with z up, each with its colour if it has one."""
    content = io.BytesIO(sources.read(file))
    kind, neighbours = file.suffix.lower()[1:], _Neighbours(file, sources)
    scene = trimesh.load(content, kind, neighbours, force="scene", process=False)
    if neighbours.problems:
        raise neighbours.problems[0]
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    meshes = [(scene.geometry[name], transform) for transform, name in placed]
    meshes = [each for each in meshes if len(getattr(each[0], "faces", ()))]
    if not meshes:
        raise InputError("it holds no triangles; export it again as a mesh")
    if len(meshes) > MOST_SHAPES:
        raise InputError(f"it has {len(meshes)} meshes, and the limit is {MOST_SHAPES}; join them")
    require_few_faces(file, sum(len(mesh.faces) for mesh, _ in meshes))
    axes = _Y_UP_TO_Z_UP if kind == "glb" else np.eye(3)
    found = []
    for mesh, transform in meshes:
        vertices = trimesh.transform_points(mesh.vertices, transform) @ axes.T
        faces = mesh.faces[:, ::-1] if np.linalg.det(transform) < 0 else mesh.faces
        uv, picture = getattr(mesh.visual, "uv", None), _picture_of(mesh.visual)
        found.append((Surface(vertices, np.array(faces), uv, picture), _color_of(mesh.visual)))
    return found


def _check_picture(file: Path, content: bytes) -> None:
    try:
        picture = Image.open(io.BytesIO(content))
        if picture.width * picture.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        picture.load()
    except Image.DecompressionBombError:
        raise InputError(f"{file} has over {MOST_PIXELS} pixels; make it smaller") from None
    except OSError:
        raise InputError(f"{file} is no picture that can be read; save it as PNG") from None


def _picture_of(visual: Any) -> Image.Image | None:
    material = getattr(visual, "material", None)
    picture = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    return picture if picture and picture.format else None  # trimesh's stand-in has no format


def _color_of(visual: Any) -> Point | None:
    if not visual.defined:
        return None
    color = getattr(visual, "material", visual).main_color
    return as_point(vector(color[:3]) / 255)
