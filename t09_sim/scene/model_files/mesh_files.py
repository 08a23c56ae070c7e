"""OBJ, STL and GLB, through trimesh."""

import codecs
import io
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, vector
from t09_sim.scene.meshes import Surface
from t09_sim.scene.model_files.sources import MOST_PIXELS, MOST_SHAPES, Sources, require_few_faces
from t09_sim.scene.parts import Point, as_point

MESH_SUFFIXES = (".obj", ".stl", ".glb")
_SWATCHES, _SWATCH = 16, 16  # along each side of a palette, and the pixels of each
_Y_UP_TO_Z_UP = vector([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # glTF's axes


class _Neighbours(trimesh.resolvers.FilePathResolver):
    """Keeps what went wrong: trimesh would go on without a material or a texture."""

    def __init__(self, file: Path, sources: Sources) -> None:
        super().__init__(str(file))
        self._folder, self._sources = file.parent, sources
        self.problems: list[InputError] = []

    def get(self, name: str) -> bytes:
        name = name.split()[-1] if name.startswith("-") else name.strip()  # after MTL's options
        file = self._folder / name.replace("\\", "/")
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
    if file.suffix.lower() not in MESH_SUFFIXES:
        raise InputError(f"{file} has an unknown format; save it as OBJ, STL or GLB")
    content = io.BytesIO(sources.read(file).removeprefix(codecs.BOM_UTF8))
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
        surface = Surface(vertices, np.array(faces), uv, picture)
        corner_colors = _colors_of_corners(mesh)
        if corner_colors is not None and not picture:
            surface = _paint_faces(surface, corner_colors)
        found.append((surface, _color_of(mesh.visual)))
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
    if not picture or not picture.format:  # trimesh's stand-in has no format
        return None
    if picture.mode.startswith("I"):  # of 16 bits, which Pillow would clip to 8
        return Image.fromarray((np.asarray(picture) // 256).astype(np.uint8))
    return picture


def _colors_of_corners(mesh: Any) -> Array | None:
    """M x 3 x 3, for a mesh whose vertices differ in colour."""
    colors = getattr(mesh.visual, "vertex_attributes", {}).get("color")
    if mesh.visual.kind == "vertex":
        colors = mesh.visual.vertex_colors
    if colors is None or not np.ptp(colors, axis=0).any():
        return None
    return vector(trimesh.visual.color.to_rgba(colors)[mesh.faces, :3])


def _paint_faces(surface: Surface, corner_colors: Array) -> Surface:
    """Renderers take only pictures, so each face points at its colour in a palette."""
    colors = Image.fromarray(corner_colors.mean(axis=1).astype(np.uint8)[None])
    indexed = colors.quantize(_SWATCHES**2)
    palette = np.resize(np.array(indexed.getpalette(), np.uint8), (_SWATCHES, _SWATCHES, 3))
    picture = Image.fromarray(palette.repeat(_SWATCH, axis=0).repeat(_SWATCH, axis=1))
    rows, columns = np.divmod(np.asarray(indexed, int)[0], _SWATCHES)
    uv = np.column_stack([columns + 0.5, _SWATCHES - rows - 0.5]) / _SWATCHES
    vertices = surface.vertices[surface.faces].reshape(-1, 3)
    faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    return Surface(vertices, faces, uv.repeat(3, axis=0), picture)


def _color_of(visual: Any) -> Point | None:
    if not visual.defined:
        return None
    color = getattr(visual, "material", visual).main_color
    return as_point(vector(color[:3]) / 255)
