"""Shadows on the floor and on table tops, as flattened outlines of what casts them.

MuJoCo's shadow maps draw the whole scene twice more for each picture, which a CPU cannot afford.
"""

from dataclasses import dataclass
from itertools import product

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from t09_sim.common.geometry import Array, vector
from t09_sim.scene.entities import FLOOR, TRIM, WALL, Entity
from t09_sim.scene.parts import outline_points
from t09_sim.scene.scene import Scene

_LIFT = 0.0015  # m above the surface, and so above what is painted on it
_DIRECTIONS = vector([each for each in product((-1, 0, 1), repeat=3) if any(each)])
_UNIT_POINTS = outline_points(16, range(-75, 76, 30))


@dataclass(frozen=True, eq=False)
class Shadow:
    """Triangles in the world frame that darken one surface, within four upright planes."""

    corners: Array  # 3 N x 3
    bounds: Array  # 4 x 4: a point is inside if each row times (x, y, z, 1) is positive


def _hull(points: Array) -> Array:
    """Its triangles, N x 3 x 3, anticlockwise from outside: the far side need not be drawn."""
    hull = ConvexHull(points, qhull_options="QJ")
    triangles = points[hull.simplices]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    is_inwards = (normals * hull.equations[:, :3]).sum(axis=1) < 0
    return np.where(is_inwards[:, None, None], triangles[:, ::-1], triangles)


_UNIT_HULLS = {shape: _hull(points) for shape, points in _UNIT_POINTS.items()}


class ShadowCaster:
    """For one compiled model, whose geoms are named by their entities' places in the scene."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, hulls = model, {}
        for geom in np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_MESH.value):
            mesh = model.mesh(model.geom_dataid[geom])
            points = vector(model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]])
            extremes = points[np.unique((points @ _DIRECTIONS.T).argmax(axis=0))]
            if len(extremes) > 3:
                hulls[geom] = _hull(extremes)
        for geom in np.flatnonzero(model.body_mocapid[model.geom_bodyid] >= 0):
            x, y, z = model.geom_size[geom]
            halves = {"box": (x, y, z), "sphere": (x, x, x), "cylinder": (x, x, y)}
            shape = mujoco.mjtGeom(model.geom_type[geom]).name.removeprefix("mjGEOM_").lower()
            if shape in halves:
                hulls[geom] = _UNIT_HULLS[shape] * halves[shape]
        self._hulls = np.concatenate(list(hulls.values()))
        self._owners = np.repeat(list(hulls), [len(hull) for hull in hulls.values()])

    def cast(self, scene: Scene, data: mujoco.MjData) -> list[Shadow]:
        axes = data.geom_xmat[self._owners].reshape(-1, 3, 3).transpose(0, 2, 1)
        parts = [self._hulls @ axes + data.geom_xpos[self._owners, None]]
        surfaces = []
        for index, entity in enumerate(scene.entities):
            if entity.texture and entity.part_of != WALL and not entity.is_tilted:
                surfaces.append(entity)
            if entity.solid and not entity.parts and entity.part_of not in (FLOOR, WALL, TRIM):
                geom, local = data.geom(str(index)), _UNIT_HULLS[entity.shape] * entity.size / 2
                parts.append(local @ geom.xmat.reshape(3, 3).T + geom.xpos)
        triangles, light = np.concatenate(parts), vector(scene.light.direction)
        return [_flatten(triangles, surface, light) for surface in surfaces]


def _flatten(triangles: Array, surface: Entity, light: Array) -> Shadow:
    level = surface.surface[2]
    corners = triangles[triangles[..., 2].max(axis=1) > level + _LIFT].reshape(-1, 3)
    corners = corners - (corners[:, 2:] - level).clip(min=0) * light / min(light[2], -0.1)
    corners[:, 2] = level + _LIFT
    normals = np.vstack([sign * surface.pose.rotation.T[:2] for sign in (1, -1)])
    offsets = np.tile(surface.size[:2], 2) / 2 - normals @ surface.position
    return Shadow(corners, np.column_stack([normals, offsets]))
