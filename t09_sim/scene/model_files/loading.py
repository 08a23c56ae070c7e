"""A model file, as rigid bodies."""

import math
from dataclasses import replace
from numbers import Real
from pathlib import Path

from t09_sim.common.errors import InputError, T09Error, shorten
from t09_sim.common.files import sha256_of
from t09_sim.scene.model_files.bodies import Body, drawn_part, solid_part
from t09_sim.scene.model_files.mesh_files import MESH_SUFFIXES, read_mesh_file
from t09_sim.scene.model_files.sources import Sources

_MUJOCO_SUFFIXES = (".xml", ".mjcf", ".urdf")
# A task makes its scene anew for each episode, and for each check.
_loaded: dict[tuple[Path, float], tuple[Sources, list[Body]]] = {}


def load_model(file: Path, scale: float) -> list[Body]:
    """Raises InputError, with one line that names the file."""
    if not isinstance(scale, Real) or not 0 < float(scale) < math.inf:
        raise InputError(f"{file}: the scale has to be one number above 0, not {shorten(scale)}")
    key = file.expanduser().absolute(), scale
    if key not in _loaded or _has_changed(_loaded[key][0]):
        sources = Sources()
        try:
            _loaded[key] = sources, _read(*key, sources)
        except InputError as error:
            named = str(error) if str(error).startswith(f"{key[0]} ") else f"{file}: {error}"
            raise InputError(named) from error
        except T09Error:
            raise
        except Exception as error:  # each format's library has errors of its own
            cause = " ".join(str(error).split())[:300] or type(error).__name__
            raise InputError(f"{file} cannot be read ({cause}); export it again") from error
    return _loaded[key][1]


def list_loaded_files() -> set[Path]:
    """Of all models that this process has read."""
    return {file for sources, _ in _loaded.values() for file in sources.digests}


def _has_changed(sources: Sources) -> bool:
    return any(not it.is_file() or sha256_of(it) != then for it, then in sources.digests.items())


def _read(file: Path, scale: float, sources: Sources) -> list[Body]:
    if file.suffix.lower() in _MUJOCO_SUFFIXES:
        from t09_sim.scene.model_files.mujoco_files import read_mujoco_file  # slow to import

        return read_mujoco_file(file, scale, sources)
    if file.suffix.lower() not in MESH_SUFFIXES:
        raise InputError("its format is unknown; save it as OBJ, STL, GLB, MJCF (.xml) or URDF")
    found = read_mesh_file(file, sources)
    surfaces = [replace(surface, vertices=surface.vertices * scale) for surface, _ in found]
    source = f"{sources.digest} {scale}"
    parts = [
        drawn_part(surface, color, f"{source} drawn {index}")
        for index, (surface, (_, color)) in enumerate(zip(surfaces, found, strict=True))
    ]
    return [Body(file.stem, [*parts, solid_part(surfaces, f"{source} solid", file.name)])]
