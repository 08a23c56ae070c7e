"""Which Python can run which engine and policy."""

import ctypes
import os
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from t09_sim.common.errors import T09Error
from t09_sim.common.paths import checkout_dir


def python_for(backend: str, policy: str) -> str:
    """This interpreter if it has what they need, or else the checkout's one with Isaac Lab."""
    needed = {"torch"} if policy == "agile" else set()
    if backend != "mujoco":
        needed.add("isaaclab")
    if backend == "isaacsim":
        require_isaac_sim()
    if all(find_spec(name) for name in needed):
        return sys.executable
    return prepare_isaaclab()


def prepare_isaaclab() -> str:
    root = checkout_dir()
    if root is None:
        raise T09Error(
            "this needs Isaac Lab 3.0 or its torch, which this Python does not have. Install "
            "t09_sim into an environment that has them, or run it from a checkout with ./t09."
        )
    done = subprocess.run(
        [root / "t09", "--prepare", "isaaclab"], stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise T09Error("the Isaac Lab environment could not be set up; the cause is above")
    return done.stdout.strip()


def require_isaac_sim() -> None:
    """Fail before Kit starts, which takes minutes to fail by itself, or asks about its licence."""
    try:
        metadata.version("isaacsim")
    except metadata.PackageNotFoundError:
        if not os.environ.get("ISAAC_PATH"):  # set by a binary install's scripts
            raise T09Error(
                "backend isaacsim needs Isaac Sim, which this Python does not have. Install "
                "t09_sim into an environment that has it, or use backend isaaclab."
            ) from None
    if not has_nvidia_gpu():
        raise T09Error(
            "Isaac Sim needs an NVIDIA RTX GPU, and no driver sees one; use backend isaaclab"
        )
    if (
        os.environ.get("OMNI_KIT_ACCEPT_EULA", "").lower() not in ("y", "yes", "1")
        and not _has_accepted()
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


def _has_accepted() -> bool:
    spec = find_spec("isaacsim")
    folders = (spec and spec.submodule_search_locations) or []
    return bool(os.environ.get("ISAAC_PATH")) or any(
        Path(folder, "kit/EULA_ACCEPTED").exists() for folder in folders
    )
