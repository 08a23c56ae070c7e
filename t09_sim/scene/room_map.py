"""A scene's map, for an agent that is given one: what is fixed, and where to stand for it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from t09_sim.common.geometry import Array, rotation_z, vector, wrap_angle
from t09_sim.scene.entities import FLOOR, TRIM, WALL, Entity
from t09_sim.scene.floor_map import CELL, ROOM_TO_PASS, FloorMap, floor_cells
from t09_sim.scene.scene import Scene

_MARGIN = 0.1  # m around the room, for its walls
_LOWEST, _HIGHEST = 0.02, 1.4  # m: what is between these is in the robot's way
_GAP = 0.55  # m from a piece to where the robot stands before it
_FRACTION_BITS = 8


@dataclass(frozen=True, eq=False)
class RoomMap:
    """In the world frame. Rows run along x, and the first has the lowest y, as in ROS."""

    occupied: NDArray[np.bool_]
    origin: Array  # x and y of the first cell's outer corner
    places: dict[str, Array]  # x, y and heading, by the name of a piece or a mark
    resolution: float = CELL


def map_room(scene: Scene) -> RoomMap:
    size = vector(scene.room_size[:2]) + 2 * _MARGIN
    cells, fixed = floor_cells(size), [it for it in scene.entities if not it.is_moving]
    occupied = np.zeros(cells.shape[1::-1], np.uint8)
    for entity in fixed:
        for corners in entity.solids.corners(entity.pose) if entity.solid else ():
            if corners[:, 2].max() > _LOWEST and corners[:, 2].min() < _HIGHEST:
                in_cells = (corners[:, :2] - cells[0, 0]) / CELL * 2**_FRACTION_BITS
                outline = cv2.convexHull(np.rint(in_cells).astype(np.int32))
                cv2.fillConvexPoly(occupied, outline, (1,), shift=_FRACTION_BITS)
    floor = FloorMap(cells, occupied.T > 0, [])
    wholes: dict[str, list[Entity]] = {}
    for entity in fixed:
        wholes.setdefault(entity.contact_name, []).append(entity)
    places = {
        name: _find_stand(parts[0], floor)
        for name, parts in wholes.items()
        if name not in (FLOOR, WALL, TRIM) and _is_a_place(parts, scene.room_size[2])
    }
    return RoomMap(occupied > 0, -size / 2, places)


def _is_a_place(parts: list[Entity], ceiling: float) -> bool:
    """It is on the floor, and it is no wall."""
    lowest = min(it.position[2] - it.extent[2] / 2 for it in parts)
    highest = max(it.position[2] + it.extent[2] / 2 for it in parts)
    return lowest < _LOWEST and highest < ceiling - _LOWEST


def _find_stand(piece: Entity, floor: FloorMap) -> Array:
    """On a mark; before a piece, or at the first of its other sides that has room."""
    middle = vector(piece.position)
    if not piece.solid:
        return vector([*middle[:2], piece.yaw])
    stands = []
    for quarters in (0, 1, -1, 2):
        heading = wrap_angle(piece.yaw + quarters * math.pi / 2)
        place = middle - (piece.extent[quarters % 2] / 2 + _GAP) * rotation_z(heading)[:, 0]
        stands.append(vector([*place[:2], heading]))
    return stands[int(floor.room_at(vector(stands)).clip(max=ROOM_TO_PASS).argmax())]
