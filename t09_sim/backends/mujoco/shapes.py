"""Entities as MuJoCo's geoms."""

from typing import Any

import mujoco

from t09_sim.scene.entities import Entity


def geom_size(entity: Entity) -> tuple[float, float, float]:
    x, y, z = (edge / 2 for edge in entity.size)
    return {"box": (x, y, z), "sphere": (x, 0, 0), "cylinder": (x, z, 0)}[entity.shape]


def add_geom(body: Any, entity: Entity, **settings: Any) -> Any:
    kind = getattr(mujoco.mjtGeom, f"mjGEOM_{entity.shape.upper()}")
    return body.add_geom(type=kind, size=geom_size(entity), **settings)
