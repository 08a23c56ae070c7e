"""A map as the two files that Nav2's map server reads."""

from pathlib import Path

import cv2
import numpy as np
import yaml

from t09_sim.common.files import write_bytes
from t09_sim.scene.room_map import map_room
from t09_sim.scene.scene import Scene

_OCCUPIED, _FREE = 0, 254


def write_map(folder: Path, scene: Scene) -> list[Path]:
    """The map server ignores the key `places`."""
    room = map_room(scene)
    pixels = np.where(room.occupied[::-1], _OCCUPIED, _FREE).astype(np.uint8)
    description = {
        "image": "map.pgm",
        "mode": "trinary",
        "resolution": room.resolution,
        "origin": [*room.origin.round(6).tolist(), 0.0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.25,
        "places": {name: place.round(4).tolist() for name, place in room.places.items()},
    }
    files = {
        folder / "map.pgm": cv2.imencode(".pgm", pixels)[1].tobytes(),
        folder / "map.yaml": yaml.safe_dump(description, default_flow_style=None).encode(),
    }
    for file, content in files.items():
        write_bytes(file, content)
    return list(files)
