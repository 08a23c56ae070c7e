"""Choosing and loading a walking policy by name."""

from pathlib import Path

from t09_sim.common.errors import InputError
from t09_sim.provision.assets import AGILE, HOLOSOMA
from t09_sim.robot.policies.agile import AgilePolicy
from t09_sim.robot.policies.holosoma import HolosomaPolicy
from t09_sim.robot.policies.protocol import WalkingPolicy

POLICIES = ("auto", "agile", "holosoma")
_LFS_POINTER = b"version https://git-lfs"


def resolve_policy(name: str, path: str = "") -> str:
    """What "auto" stands for on this machine."""
    if name != "auto":
        return name
    if path:
        return "holosoma" if path.lower().endswith(".onnx") else "agile"
    return "agile" if AGILE.find() else "holosoma"


def policy_file(name: str, path: str = "") -> Path:
    if path:
        file = Path(path).expanduser().absolute()
    elif name == "holosoma":
        file = HOLOSOMA.fetch() / HOLOSOMA.key_file
    elif folder := AGILE.find():
        file = folder / AGILE.key_file
    else:
        raise InputError(
            "the Agile weights are not here. Run `t09 assets fetch agile`, set AI4R_ASSETS, or "
            "give policy_path; policy holosoma needs none of these."
        )
    if not file.is_file():
        raise InputError(f"the policy file {file} does not exist")
    with file.open("rb") as stream:
        if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise InputError(
                f"{file} is a Git LFS pointer, not the weights; run `git lfs pull` there"
            )
    return file


def load_policy(name: str, path: str = "") -> WalkingPolicy:
    name = resolve_policy(name, path)
    file = policy_file(name, path)
    return AgilePolicy(file) if name == "agile" else HolosomaPolicy(file)
