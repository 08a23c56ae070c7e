"""The robot and a scene as pieces, each of which is drawn with one call."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from t09_sim.common.geometry import Array, Pixels, vector
from t09_sim.drawing.triangles import Triangles, join, rectangle, shade, unit_shape
from t09_sim.provision.drawn_meshes import read_levels
from t09_sim.robot.description import RobotDescription
from t09_sim.scene.entities import FLOOR, TRIM, Entity
from t09_sim.scene.scene import Scene
from t09_sim.scene.textures import Texture

# Gunmetal, since the URDF's light grey is that of the floor.
SHELL_COLORS = {"white": (0.33, 0.35, 0.39), "dark": (0.1, 0.1, 0.11)}
_SHELL_GLOSS, _TRIM_BRIGHTNESS = 0.9, 0.83


@dataclass(frozen=True, eq=False)
class Piece:
    """Triangles in the frame of `owner`: a link, a moving entity, or with "" the world."""

    owner: str
    levels: list[Triangles]  # from fine to coarse
    errors: tuple[float, ...] = (0.0,)  # m by which each level is off the first
    picture: Pixels | None = None
    gloss: float = 0.0


@cache
def list_robot_pieces(robot: RobotDescription) -> list[Piece]:
    pieces = []
    for link, (mesh, material) in robot.visuals.items():
        levels = read_levels(robot.drawn_meshes / mesh)
        shaded = [shade(it.points, it.faces).painted(SHELL_COLORS[material]) for it in levels]
        pieces.append(Piece(link, shaded, tuple(it.error for it in levels), gloss=_SHELL_GLOSS))
    return pieces


def list_scene_pieces(scene: Scene) -> list[Piece]:
    """What is likely to hide most comes first, so that less is coloured in vain."""
    pieces, fixed, faces = list[Piece](), list[Triangles](), list[Piece]()
    for entity in scene.entities:
        if entity.texture and not entity.parts:
            faces.insert(0, _face(entity, entity.texture))  # a room's entities come first
        owner = entity.name if entity.is_moving else ""
        plain = []
        for triangles, picture in _list_surfaces(entity, vector(scene.light.color)):
            if not owner:
                triangles = triangles.placed(entity.pose)
            if picture is None:
                plain.append(triangles)
            else:
                pieces.append(Piece(owner, [triangles], picture=picture))
        if owner and plain:
            pieces.append(Piece(owner, [join(plain)]))
        else:
            fixed += plain
    return [*pieces, *([Piece("", [join(fixed)])] if fixed else []), *faces]


def _list_surfaces(entity: Entity, tint: Array) -> Iterator[tuple[Triangles, Pixels | None]]:
    """In the entity's frame."""
    for part in (each for each in entity.all_parts if each.visible):
        color = part.color or entity.color
        for surface in part.surfaces:
            triangles = shade(surface.vertices, surface.faces, surface.uv).placed(part.pose)
            if surface.picture and surface.uv is not None:
                yield triangles, np.asarray(surface.picture)
            else:
                yield triangles.painted(color), None
        if part.mesh or (entity.name == FLOOR and entity.texture):  # its sides are never seen
            continue
        shape = unit_shape(part.shape).placed(part.pose, part.size).painted(color)
        if entity.texture and not entity.parts:
            shape = shape.without_side(entity.face[0].rotation[:, 2] @ entity.pose.rotation)
        if entity.part_of == TRIM:  # a lit ledge that is thinner than a pixel would flicker
            shape = shape.painted(_TRIM_BRIGHTNESS * tint * color).unlit()
        yield shape, None


def _face(box: Entity, look: Texture) -> Piece:
    pose, length, width = box.face
    return Piece("", [rectangle(length, width).placed(pose)], picture=_paint(look, length, width))


_paint = lru_cache(16)(Texture.pixels)
