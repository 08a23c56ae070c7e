"""A room and a table, as entities."""

from dataclasses import replace
from itertools import product

from t09_sim.scene.entities import FLOOR, TRIM, WALL, Entity, Point
from t09_sim.scene.parts import as_point
from t09_sim.scene.textures import Texture

_WALL_THICKNESS = 0.2
_PAINT_THICKNESS = 0.001
_WOOD, _PLASTER, _WHITE = (0.50, 0.37, 0.26), (0.84, 0.82, 0.78), (0.93, 0.93, 0.91)
_DOOR, _GLASS = (0.42, 0.43, 0.45), (0.78, 0.86, 0.92)


def make_room(
    size: Point = (8, 8, 2.8), tile: float = 0.5, shaded_by: Entity | None = None
) -> list[Entity]:
    """A closed room around the origin. The shadow of `shaded_by` is painted on its floor."""
    length, width, height = size
    slab, half = (length, width, _WALL_THICKNESS), _WALL_THICKNESS / 2
    shadow = (*shaded_by.position[:2], *shaded_by.size[:2], shaded_by.yaw) if shaded_by else None
    tiles = Texture("tiles", tile, shadow, (1.0, 0.99, 0.97))
    return [
        Entity(FLOOR, "box", slab, (0, 0, -half), (0.62, 0.62, 0.61), part_of=FLOOR, texture=tiles),
        Entity("ceiling", "box", slab, (0, 0, height + half), _WHITE, part_of=WALL),
        *_make_walls(size),
    ]


def make_table(
    center: tuple[float, ...],
    size: tuple[float, ...] = (0.7, 1.2),
    height: float = 0.7,
    yaw: float = 0.0,
    thickness: float = 0.04,
    leg: float = 0.06,
    *,
    name: str = "table",
) -> list[Entity]:
    """NAME_top and four legs, all part of NAME. `height` is that of the top's surface."""
    (x, y, *_), (depth, width, *_), clearance = center, size, height - thickness
    middle, planks = (x, y, height - thickness / 2), Texture("wood", 0.14, None, (1, 0.76, 0.55), 2)
    top = Entity(f"{name}_top", "box", (depth, width, thickness), middle, _WOOD, yaw, part_of=name)
    parts = [replace(top, texture=planks)]
    for index, (along, across) in enumerate(product((-1, 1), repeat=2)):
        foot = top.pose.apply((along * (depth / 2 - leg), across * (width / 2 - leg), 0)).tolist()
        post, spot = (leg, leg, clearance), (foot[0], foot[1], clearance / 2)
        parts.append(replace(top, name=f"{name}_leg_{index}", size=post, position=spot))
    return parts


def spot_on(top: Entity, inset: float, left: float) -> Point:
    """On a top: so far from its front edge, and to the left of its middle."""
    return as_point(top.pose.apply((inset - top.size[0] / 2, left, top.size[2] / 2)))


def make_partition(room: Point, doorway: float, width: float = 1.2) -> list[Entity]:
    """A wall across the room at x = 0, with an opening of that width around y = `doorway`."""
    (_, span, height), thickness, opening = room, 0.1, 2.05
    left, right = doorway + width / 2, doorway - width / 2
    pieces = {
        "left": (left, span / 2, 0.0),
        "right": (-span / 2, right, 0.0),
        "lintel": (right, left, opening),
    }
    return [
        Entity(
            f"partition_{name}",
            "box",
            (thickness, end - start, height - bottom),
            (0.0, (start + end) / 2, (height + bottom) / 2),
            _PLASTER,
            part_of="partition",
        )
        for name, (start, end, bottom) in pieces.items()
    ]


def paint_area(
    name: str, center: tuple[float, ...], size: tuple[float, float], color: Point, yaw: float = 0.0
) -> Entity:
    """On the floor."""
    square = paint_square(name, (center[0], center[1], 0.0), 1.0, color, yaw)
    return replace(square, size=(*size, _PAINT_THICKNESS))


def paint_square(name: str, center: Point, edge: float, color: Point, yaw: float = 0.0) -> Entity:
    """On the level surface in which `center` lies."""
    x, y, z = center
    size, middle = (edge, edge, _PAINT_THICKNESS), (x, y, z + _PAINT_THICKNESS / 2)
    return Entity(name, "box", size, middle, color, yaw, solid=False)


def _make_walls(room: Point) -> list[Entity]:
    (length, width, height), thick, walls = room, _WALL_THICKNESS, []
    for name, axis, sign in (("east", 0, 1), ("west", 0, -1), ("north", 1, 1), ("south", 1, -1)):
        face, span = (length / 2, width) if axis == 0 else (width / 2, length)
        # name; depth, along the wall, up; middle's depth in the wall, along it, up; colour
        parts: list[tuple[str, Point, Point, Point]] = [
            (WALL, (thick, span, height), (thick / 2, 0, height / 2), _PLASTER),
            ("skirting", (0.03, span, 0.12), (0, 0, 0.06), _WHITE),
        ]
        if name == "east":
            parts += [
                ("door_frame", (0.04, 1.1, 2.15), (0, 2.0, 1.075), _WHITE),
                ("door", (0.06, 0.92, 2.06), (0, 2.0, 1.03), _DOOR),
            ]
        if name != "west":
            parts += [
                ("window_frame", (0.04, 1.9, 1.2), (0, -1.3, 1.6), _WHITE),
                ("left_pane", (0.05, 0.82, 1.04), (0, -0.86, 1.6), _GLASS),
                ("right_pane", (0.05, 0.82, 1.04), (0, -1.74, 1.6), _GLASS),
            ]
        for part, (depth, wide, tall), (inside, along, up), color in parts:
            across, solid = sign * (face + inside), part == WALL
            center = (across, along, up) if axis == 0 else (along, across, up)
            size = (depth, wide, tall) if axis == 0 else (wide, depth, tall)
            label, whole = f"{name}_{part}", WALL if solid else TRIM
            walls.append(Entity(label, "box", size, center, color, solid=solid, part_of=whole))
    return walls
