"""Whether two scenes are the same one."""

import hashlib
import json
from typing import Any

from t09_sim.scene.scene import Scene

_DECIMALS = 9  # processors differ in the last digits of a sine


def scene_sha256(scene: Scene) -> str:
    """The same wherever the scene was made or read, and after a new field is added to it."""
    text = json.dumps(scene.as_stored().without_defaults())
    values = json.loads(text, parse_float=_round, object_hook=_name_mesh)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _round(digits: str) -> float:
    return round(float(digits), _DECIMALS) + 0.0


def _name_mesh(values: dict[str, Any]) -> object:
    return values["source"] if values.keys() == {"source", "encoded"} else values
