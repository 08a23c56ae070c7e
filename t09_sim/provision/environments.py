"""Which Python can run which engine and policy."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from t09_sim.common.errors import T09Error
from t09_sim.common.paths import checkout_dir

_NEEDS = {
    "isaaclab": "Isaac Lab 3.0 or its torch",
    "isaacsim": "Isaac Sim",
    "lerobot": "lerobot 0.6",
    "unitree": "cyclonedds",
}


def python_for(backend: str, packages: Iterable[str] = ()) -> str:
    """This interpreter if it has the engine and the packages, or else one of the checkout's."""
    if backend == "isaacsim":
        root = checkout_dir()
        if not _has_isaac_sim() and root and (root / ".venv-isaacsim").exists():
            _require_gpu_and_licence(root.glob(".venv-isaacsim/lib/*/site-packages/isaacsim"))
            return prepare_environment("isaacsim")
        _require_isaac_sim()
    needed = list(packages) if backend == "mujoco" else [*packages, "isaaclab"]
    return sys.executable if all(map(find_spec, needed)) else prepare_environment("isaaclab")


def prepare_environment(flavor: str) -> str:
    """The interpreter of the checkout's environment of that name, set up if need be."""
    root = checkout_dir()
    if root is None:
        raise T09Error(
            f"this needs {_NEEDS[flavor]}, which this Python does not have. Install t09_sim "
            "into an environment that has that, or run it from a checkout with ./t09."
        )
    done = subprocess.run([root / "t09", "--prepare", flavor], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise T09Error(f"the {flavor} environment could not be set up; the cause is above")
    return done.stdout.strip()


def _require_isaac_sim() -> None:
    if not _has_isaac_sim():
        raise T09Error(
            "backend isaacsim needs Isaac Sim, which this Python does not have. Run "
            "`./t09 --prepare isaacsim` in a checkout, or use backend isaaclab."
        )
    spec = find_spec("isaacsim")
    _require_gpu_and_licence(map(Path, (spec and spec.submodule_search_locations) or []))


def _require_gpu_and_licence(package_folders: Iterable[Path]) -> None:
    """Fail before Kit starts, which takes minutes to fail by itself, or asks about its licence."""
    if not has_nvidia_gpu():
        raise T09Error(
            "Isaac Sim needs an NVIDIA RTX GPU, and no driver sees one; use backend isaaclab"
        )
    if not (
        os.environ.get("OMNI_KIT_ACCEPT_EULA", "").lower() in ("y", "yes", "1")
        or os.environ.get("ISAAC_PATH")
        or any((folder / "kit/EULA_ACCEPTED").exists() for folder in package_folders)
    ):
        raise T09Error(
            "Isaac Sim asks you to accept NVIDIA's licence, and a launched node cannot ask. Run "
            "`isaacsim` once yourself, or set OMNI_KIT_ACCEPT_EULA=YES if you accept it."
        )


def has_nvidia_gpu() -> bool:
    try:
        driver, count = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
    except OSError:
        return False
    return (
        not driver.cuInit(0)
        and not driver.cuDeviceGetCount(ctypes.byref(count))
        and count.value > 0
    )


def _has_isaac_sim() -> bool:
    # A binary install's scripts set ISAAC_PATH.
    return bool(os.environ.get("ISAAC_PATH") or any(metadata.distributions(name="isaacsim")))
