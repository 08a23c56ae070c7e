"""Choosing and loading a walking policy by name."""

from pathlib import Path

from t09_sim.common.errors import InputError
from t09_sim.provision.assets import AGILE, HOLOSOMA
from t09_sim.robot.policies.holosoma import HolosomaPolicy
from t09_sim.robot.policies.protocol import WalkingPolicy

POLICIES = ("auto", "agile", "holosoma")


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
        if not file.is_file():
            raise InputError(f"the policy file {path} does not exist")
        return file
    if name == "holosoma":
        return HOLOSOMA.fetch() / HOLOSOMA.key_file
    if folder := AGILE.find():
        return folder / AGILE.key_file
    raise InputError(
        "the Agile weights are not here. Run `t09 assets fetch agile`, set AI4R_ASSETS, or name the "
        "file in policy_path; policy holosoma needs none of these."
    )


def load_policy(name: str, path: str = "") -> WalkingPolicy:
    name = resolve_policy(name, path)
    return HolosomaPolicy(policy_file(name, path))
