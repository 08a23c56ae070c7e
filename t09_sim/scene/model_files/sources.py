"""The files that a model is read from, and the limits on them."""

import hashlib
from pathlib import Path

from t09_sim.common.errors import InputError

MOST_BYTES, MOST_FACES, MOST_SHAPES, MOST_PIXELS = 40 * 2**20, 300_000, 500, 8192**2
_STL_HEADER, _STL_FACE = 84, 50  # bytes


class Sources:
    """Every file of one model is read through this."""

    def __init__(self) -> None:
        self.digests: dict[Path, str] = {}

    def read(self, file: Path) -> bytes:
        """Raises InputError if it is missing, or too large to be worth parsing."""
        if not file.is_file():
            raise InputError(f"{file} is missing; put it there, or correct the path")
        size = file.stat().st_size
        if size > MOST_BYTES:
            raise InputError(
                f"{file} has {size / 2**20:.0f} MB, and the limit is {MOST_BYTES // 2**20}; "
                "simplify it"
            )
        content = file.read_bytes()
        require_few_faces(file, _count_faces(file, content))
        self.digests[file] = hashlib.sha256(content).hexdigest()
        return content

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(sorted(self.digests.values())).encode()).hexdigest()


def require_few_faces(file: Path, count: int) -> None:
    if count > MOST_FACES:
        raise InputError(f"{file} has {count} faces, and the limit is {MOST_FACES}; simplify it")


def _count_faces(file: Path, content: bytes) -> int:
    """At least so many, as far as that shows without parsing."""
    if file.suffix.lower() == ".obj":
        return content.count(b"\nf ")
    if file.suffix.lower() == ".stl":
        return content.count(b"endfacet") or (len(content) - _STL_HEADER) // _STL_FACE
    return 0
