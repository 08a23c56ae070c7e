"""Choosing, checking and loading a walking policy by name."""

import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from t09_sim.common.console import say
from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.files import sha256_of
from t09_sim.control import policies
from t09_sim.control.policies.protocol import WalkingPolicy

_LFS_POINTER = b"version https://git-lfs"


def _find_policies() -> dict[str, type[WalkingPolicy]]:
    names = (module.name for module in pkgutil.iter_modules(policies.__path__))
    modules = (import_module(f"{policies.__name__}.{name}") for name in names)
    found = [module.POLICY for module in modules if hasattr(module, "POLICY")]
    return {kind.name: kind for kind in sorted(found, key=lambda kind: -kind.preference)}


WALKERS = _find_policies()  # the most preferred first
POLICIES = ("auto", *WALKERS)


def resolve_policy(name: str, path: str = "") -> str:
    """What "auto" stands for on this machine, or for that file. It downloads nothing."""
    if name != "auto":
        if name not in WALKERS:
            raise InputError(describe_unknown("policy", name, POLICIES))
        return name
    if not path:
        return next(
            name
            for name, kind in WALKERS.items()
            if kind.weights.fetched_on_use or kind.weights.asset.find()
        )
    file = _existing(path)
    by_name = {kind.weights.asset.key_file: name for name, kind in WALKERS.items()}
    by_suffix = "holosoma" if file.suffix.lower() == ".onnx" else "agile"
    return _owner_of(_hash(file)) or by_name.get(file.name, by_suffix)


def policy_file(name: str, path: str = "") -> Path:
    """The weights. A file that is not the pinned one has yet to prove itself by loading."""
    weights = WALKERS[name].weights
    asset = weights.asset
    if not path:
        folder = asset.fetch() if weights.fetched_on_use else asset.find()
        if folder is None:
            raise InputError(
                f"the weights of policy {name} are not here. Run `t09 assets fetch {name}`, set "
                f"T09_ASSETS to a folder that holds {asset.name}/{asset.key_file}, or give "
                "policy_path; policy holosoma needs none of these."
            )
        path = str(folder / asset.key_file)
    file = _existing(path)
    found = _hash(file)
    if found == weights.sha256:
        return file
    expected = f"policy {name} expects {asset.key_file}"
    if owner := _owner_of(found):
        raise InputError(f"{file} holds the weights of policy {owner}, but {expected}")
    with file.open("rb") as stream:
        if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise InputError(f"{file} is a Git LFS pointer, but {expected}; run `git lfs pull`")
    if not weights.could_be_replaced_by(file):
        raise InputError(
            f"{file} is truncated, or is another file: {expected}, with SHA-256 {weights.sha256}. "
            f"`t09 assets fetch {name}` downloads it, once no other copy is in the way."
        )
    return file


def check_weights(name: str, file: Path, python: str) -> None:
    """Load weights that are not the pinned ones, with the interpreter that will run them."""
    if _hash(file) == WALKERS[name].weights.sha256:
        return
    done = subprocess.run(
        [python, "-P", "-m", __name__, name, file], capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(done.stdout.strip() or f"policy {name} cannot load {file}")
    _warn_of_other_weights(name, file)


def load_policy(name: str, path: str = "") -> WalkingPolicy:
    name = resolve_policy(name, path)
    return WALKERS[name](policy_file(name, path))


def _warn_of_other_weights(name: str, file: Path) -> None:
    weights = WALKERS[name].weights
    say(
        f"Warning: {file} is not the file that policy {name} is written for, which is "
        f"{weights.asset.key_file} with SHA-256 {weights.sha256}. It gets that one's gains, action "
        "scale and joint order; if it was trained with others, the robot will walk badly or fall."
    )


def _existing(path: str) -> Path:
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        raise InputError(f"the policy file {file} does not exist, or is not a file")
    return file


def _hash(file: Path) -> str:
    try:
        return sha256_of(file)
    except OSError as error:
        raise InputError(f"cannot read the policy file {file}: {error.strerror}") from error


def _owner_of(sha256: str) -> str | None:
    return next((name for name, kind in WALKERS.items() if kind.weights.sha256 == sha256), None)


if __name__ == "__main__":
    try:
        load_policy(*sys.argv[1:])
    except InputError as refusal:
        print(refusal)
        sys.exit(1)
