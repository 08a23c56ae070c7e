"""The room as boxes: the one description from which every engine and rviz build the scene."""

from dataclasses import dataclass
from itertools import product

from t09_sim.task.config import TaskConfig
from t09_sim.task.truth import Point, Scene

_WALL_THICKNESS = 0.2
GOAL_THICKNESS = 0.001
_WOOD = (0.50, 0.37, 0.26)
_TRIM = (0.93, 0.93, 0.91)


@dataclass(frozen=True)
class Box:
    """An axis-aligned box that never moves."""

    name: str
    center: Point
    size: Point
    color: Point
    surface: str | None = None  # what a contact with it is called; None if it is only for show
    texture: str | None = None  # one of `textures.TEXTURES`, stretched over the top face


def room_boxes(config: TaskConfig) -> list[Box]:
    length, width, height = config.room.size
    slab = (length, width, _WALL_THICKNESS)
    return [
        Box("floor", (0, 0, -_WALL_THICKNESS / 2), slab, (0.62, 0.62, 0.61), "floor", "tiles"),
        Box("ceiling", (0, 0, height + _WALL_THICKNESS / 2), slab, _TRIM, "wall"),
        *_walls(config),
        *_table(config),
    ]


def goal_box(config: TaskConfig, scene: Scene) -> Box:
    x, y, z = scene.goal_center
    size = (scene.goal_edge, scene.goal_edge, GOAL_THICKNESS)
    return Box("goal", (x, y, z + GOAL_THICKNESS / 2), size, config.colors[scene.goal_color])


def _walls(config: TaskConfig) -> list[Box]:
    length, width, height = config.room.size
    boxes = []
    for name, axis, sign in (("east", 0, 1), ("west", 0, -1), ("north", 1, 1), ("south", 1, -1)):
        face, span = (length / 2, width) if axis == 0 else (width / 2, length)
        # name; depth, along the wall, up; middle's depth in the wall, along it, up; colour
        parts: list[tuple[str, Point, Point, Point]] = [
            (
                "wall",
                (_WALL_THICKNESS, span, height),
                (_WALL_THICKNESS / 2, 0, height / 2),
                (0.84, 0.82, 0.78),
            ),
            ("skirting", (0.03, span, 0.12), (0, 0, 0.06), _TRIM),
        ]
        if name == "east":
            parts += [
                ("door_frame", (0.04, 1.1, 2.15), (0, 2.0, 1.075), _TRIM),
                ("door", (0.06, 0.92, 2.06), (0, 2.0, 1.03), (0.42, 0.43, 0.45)),
            ]
        if name != "west":
            parts += [
                ("window_frame", (0.04, 1.9, 1.2), (0, -1.3, 1.6), _TRIM),
                ("left_pane", (0.05, 0.82, 1.04), (0, -0.86, 1.6), (0.78, 0.86, 0.92)),
                ("right_pane", (0.05, 0.82, 1.04), (0, -1.74, 1.6), (0.78, 0.86, 0.92)),
            ]
        for part, (depth, wide, tall), (inside, along, up), color in parts:
            across = sign * (face + inside)
            center = (across, along, up) if axis == 0 else (along, across, up)
            size = (depth, wide, tall) if axis == 0 else (wide, depth, tall)
            surface = "wall" if part == "wall" else None
            boxes.append(Box(f"{name}_{part}", center, size, color, surface))
    return boxes


def _table(config: TaskConfig) -> list[Box]:
    table = config.table
    x, y = table.center
    clearance = table.height - table.thickness
    top = (x, y, table.height - table.thickness / 2)
    boxes = [Box("table_top", top, (*table.size, table.thickness), _WOOD, "table", "wood")]
    reach_x, reach_y = (edge / 2 - table.leg for edge in table.size)
    for index, (sign_x, sign_y) in enumerate(product((-1, 1), repeat=2)):
        center = (x + sign_x * reach_x, y + sign_y * reach_y, clearance / 2)
        size = (table.leg, table.leg, clearance)
        boxes.append(Box(f"table_leg_{index}", center, size, _WOOD, "table"))
    return boxes
