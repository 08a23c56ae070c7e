"""Finds a way across an occupancy grid that keeps far from what is on it."""

import numpy as np
from nav_msgs.msg import OccupancyGrid
from scipy.ndimage import distance_transform_edt
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

WANTED_ROOM = 1.0  # m; a cell with less costs more, so that a way keeps to a doorway's middle


def plan_way(grid: OccupancyGrid, start: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Its points, in the grid's frame."""
    info = grid.info
    origin = np.array([info.origin.position.x, info.origin.position.y])
    is_free = np.reshape(grid.data, (info.height, info.width)) == 0
    room = distance_transform_edt(is_free) * info.resolution
    cost = (WANTED_ROOM / room.clip(0.01, WANTED_ROOM)).ravel() ** 4
    cells = np.arange(room.size).reshape(room.shape)
    inner = cells[1:-1, 1:-1].ravel()
    links = coo_array((room.size, room.size)).tocsr()
    for rows, columns in ((0, 1), (1, 0), (1, 1), (1, -1)):
        beside = inner + rows * info.width + columns
        weights = np.hypot(rows, columns) * (cost[inner] + cost[beside])
        links += coo_array((weights, (inner, beside)), shape=links.shape)

    def cell_at(place: np.ndarray) -> int:
        column, row = ((place - origin) / info.resolution).astype(int)
        return cells[row, column]

    _, nearer = dijkstra(links, directed=False, indices=cell_at(goal), return_predecessors=True)
    way = [cell_at(start)]
    while nearer[way[-1]] >= 0:
        way.append(nearer[way[-1]])
    rows, columns = np.divmod(way, info.width)
    return origin + (np.column_stack([columns, rows]) + 0.5) * info.resolution
