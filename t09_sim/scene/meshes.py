"""Triangle meshes, in a form that travels inside a scene: in files, messages and bags."""

import base64
import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, vector

_LARGEST_TEXTURE = (1024, 1024)
_JPEG_QUALITY = 90


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles, anticlockwise from outside, and perhaps a picture on them."""

    vertices: Array  # N x 3
    faces: NDArray[np.int32]  # M x 3
    uv: Array | None = None  # N x 2; v runs up the picture
    picture: Image.Image | None = None


@dataclass(frozen=True)
class Mesh:
    """Surfaces within the cube of edge 1 around the origin, which a part's size stretches.

    Where it is solid, each surface collides as its convex hull.
    """

    source: str  # names what it was made from; libraries may encode that in different ways
    encoded: str

    @staticmethod
    def encode(source: str, surfaces: Sequence[Surface]) -> "Mesh":
        arrays: dict[str, NDArray[np.generic]] = {}
        for index, surface in enumerate(surfaces):
            arrays[f"vertices_{index}"] = surface.vertices.astype(np.float32)
            arrays[f"faces_{index}"] = surface.faces.astype(np.int32)
            if surface.picture and surface.uv is not None:
                arrays[f"uv_{index}"] = surface.uv.astype(np.float32)
                arrays[f"jpeg_{index}"] = np.frombuffer(_to_jpeg(surface.picture), np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return Mesh(source, base64.b64encode(file.getvalue()).decode())

    @property
    def surfaces(self) -> list[Surface]:
        try:
            return _decode(self.encoded)
        except (ValueError, LookupError, OSError, EOFError, BadZipFile, zlib.error) as error:
            raise InputError(f"a mesh of the scene is damaged: {error}") from error


def _to_jpeg(picture: Image.Image) -> bytes:
    small, file = picture.convert("RGB"), io.BytesIO()
    small.thumbnail(_LARGEST_TEXTURE)
    small.save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()


@lru_cache(256)
def _decode(encoded: str) -> list[Surface]:
    arrays, surfaces = np.load(io.BytesIO(base64.b64decode(encoded))), list[Surface]()
    while f"faces_{len(surfaces)}" in arrays:
        index = len(surfaces)
        vertices, faces = vector(arrays[f"vertices_{index}"]), arrays[f"faces_{index}"]
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise ValueError("a face names a vertex that is not there")
        uv = picture = None
        if f"jpeg_{index}" in arrays:
            uv = vector(arrays[f"uv_{index}"])
            jpeg = io.BytesIO(arrays[f"jpeg_{index}"].tobytes())
            picture = Image.open(jpeg, formats=["JPEG"]).convert("RGB")
        surfaces.append(Surface(vertices, faces, uv, picture))
    return surfaces
