"""What made a run, and the hashes of what it wrote."""

import platform
import subprocess
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import t09_sim
from t09_sim.common.files import sha256_of, write_json
from t09_sim.common.paths import checkout_dir
from t09_sim.recording.folder import FORMAT

# Raise it with every change to controller or physics that can change a state or a feedback.
DYNAMICS = 3
_PACKAGES = ("mujoco", "numpy", "daqp", "onnxruntime", "torch", "isaaclab", "ovphysx")


@cache
def software_versions() -> dict[str, str]:
    versions = {"t09_sim": t09_sim.__version__, "python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def current_commit() -> str | None:
    """With "-dirty" if tracked files differ from it; None outside a git checkout."""
    root = checkout_dir()
    if root is None or not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return (
            subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip() or None
        )
    except OSError:
        return None


class Manifest:
    """Written when a run starts, and again with the files' hashes when it ends."""

    def __init__(self, folder: Path, assets: Mapping[str, Path], device: str = "cpu") -> None:
        self._folder, self._started_at = folder, time.monotonic()
        self._content: dict[str, Any] = {
            "format": FORMAT,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": software_versions(),
            "dynamics": DYNAMICS,
            "commit": current_commit(),
            "machine": f"{platform.system()} {platform.machine()}",
            "device": device,
            "assets": {name: sha256_of(file) for name, file in assets.items()},
            "files": None,
        }
        write_json(folder / "manifest.json", self._content)

    def seal(self, files: Iterable[Path]) -> None:
        self._content["wall_time"] = round(time.monotonic() - self._started_at, 2)
        self._content["files"] = {
            str(file.relative_to(self._folder)): sha256_of(file) for file in files
        }
        write_json(self._folder / "manifest.json", self._content)
