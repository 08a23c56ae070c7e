"""Where the package's data and the user's cache are."""

import os
from pathlib import Path

from t09_sim.common.errors import T09Error

PACKAGE_DIR = Path(__file__).resolve().parents[1]


def checkout_dir() -> Path | None:
    """The source checkout, if the package runs from one."""
    root = PACKAGE_DIR.parent
    return root if (root / "package.xml").is_file() and (root / "config").is_dir() else None


def share_dir() -> Path:
    """What holds `config/` and `launch/`: the checkout, or the install prefix's share."""
    if root := checkout_dir():
        return root
    for prefix in PACKAGE_DIR.parents:
        if (prefix / "share/t09_sim/config").is_dir():
            return prefix / "share/t09_sim"
    raise T09Error(f"no share/t09_sim above {PACKAGE_DIR}; install the package again")


def cache_dir() -> Path:
    if chosen := os.environ.get("T09_CACHE"):
        return Path(chosen).expanduser().absolute()
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "t09_sim"
    except RuntimeError:
        raise T09Error("HOME is not set. Set it, or name a folder in T09_CACHE.") from None
