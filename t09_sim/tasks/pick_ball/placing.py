"""The variations that move or add things. Each keeps the episode solvable by construction.

Fixed things stay a passage apart from each other and from the walls, so that the floor is all of a
piece, and there is room for the robot beside the object and in front of the square.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import rotation_z, vector
from t09_sim.scene.entities import Entity, Point
from t09_sim.scene.room import paint_square
from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.pick_ball.layouts import BALL, SHAPES, Placement, scene_from_placement
from t09_sim.tasks.variations import Draws, ObjectRanges

_PASSAGE = 1.1  # m
_ROBOT_ROOM = 0.65  # m around the robot's start
_PICKING_ROOM = 0.9  # m around the object, free of boxes
_LOOSE_ROOM = 0.35  # m around a loose thing
_SQUARE_GAP = 0.03  # m
_BOX_COLOR = (0.16, 0.47, 0.48)  # teal, which is none of the named colours
_ATTEMPTS = 5000


def vary_table(config: Config, at: Placement, draw: Draws) -> Placement:
    """The square keeps its distance from the front edge, and its place along it."""
    ranges, (old_x, old_y, _), (old_depth, old_width, thickness) = (
        config.variations.table,
        at.table_center,
        at.table_size,
    )
    depth, width = draw.between(*ranges.depth), draw.between(*ranges.width)
    height, inset = draw.between(*ranges.height), at.goal_center[0] - old_x + old_depth / 2
    along = (at.goal_center[1] - old_y) * (width - at.goal_edge) / (old_width - at.goal_edge)

    def propose() -> Placement | None:
        (x, y), yaw = _anywhere(at.room_size, draw), draw.angle()
        top = Entity("", "box", (depth, width, thickness), (x, y, height), (0, 0, 0), yaw)
        nearest, farthest = ranges.distance
        if not (
            _from_walls(top, at.room_size) >= _PASSAGE
            and nearest <= top.distance_to(at.ball_start) <= farthest
            and top.distance_to(at.robot_start) >= _ROBOT_ROOM
            and min(map(top.distance_to, _line(at.robot_start, at.ball_start))) >= _LOOSE_ROOM
        ):
            return None
        goal_x, goal_y, _ = top.pose.apply((inset - depth / 2, along, 0)).tolist()
        placed = replace(at, table_center=top.position, table_size=top.size, table_yaw=yaw)
        return replace(placed, goal_center=(goal_x, goal_y, height))

    return _find("table", propose)


def vary_object(config: Config, at: Placement, draw: Draws) -> Placement:
    noun = draw.one_of(list(SHAPES))
    thing = _draw_object(BALL, noun, config.variations.objects, draw)
    start, radius = (*at.ball_start[:2], thing.position[2]), thing.position[2]
    at = replace(at, ball_start=start, ball_radius=radius, ball_noun=noun, ball_mass=thing.mass)
    return replace(at, ball_width=thing.size[0], ball_yaw=thing.yaw)


def add_distractors(config: Config, scene: Scene, draw: Draws) -> Scene:
    """No other object has both the colour and the shape of the right one, nor square its colour."""
    ranges, colors, facts = config.variations.distractors, config.task.colors, scene.facts
    ball, top, noun = scene[BALL], scene["table_top"], facts["ball_noun"]
    entities, named = list(scene.entities), {}
    sight = _line(scene.robot_start, ball.position)

    def place_object(thing: Entity) -> Entity | None:
        x, y, _ = ball.position + rotation_z(draw.angle())[0] * draw.between(*ranges.distance)
        spot = (float(x), float(y), thing.position[2])
        thing, others = replace(thing, position=spot), (it for it in entities if it.is_free)
        is_clear = (
            min(each.distance_to(spot) for each in (top, *others)) >= _LOOSE_ROOM
            and thing.distance_to(scene.robot_start) >= _ROBOT_ROOM
            and min(map(thing.distance_to, sight[len(sight) // 2 :])) >= 0.12  # it hides nothing
            and _from_walls(thing, scene.room_size) >= _ROBOT_ROOM
        )
        return thing if is_clear else None

    def place_square(name: str, color: str) -> Entity | None:
        edge = draw.between(*ranges.square_edge)
        x, y = (draw.between(-1, 1) * (size - edge - _SQUARE_GAP) / 2 for size in top.size[:2])
        x, y, _ = top.pose.apply((x, y, 0)).tolist()
        square = paint_square(name, (x, y, top.surface[2]), edge, colors[color], top.yaw)
        others = (each for each in entities if not (each.solid or each.part_of))
        return square if min(map(square.gap_to, others)) >= _SQUARE_GAP else None

    for number in range(1, draw.whole(*ranges.objects) + 1):
        name, kind = f"object_{number}", draw.one_of([noun, noun, *SHAPES])
        color = draw.one_of([it for it in colors if (it, kind) != (facts["ball_color"], noun)])
        thing = _draw_object(name, kind, config.variations.objects, draw)
        thing = replace(thing, color=colors[color], friction=ball.friction)
        entities.append(_find("distractors", place_object, thing))
        named[name] = color
    for number in range(1, draw.whole(*ranges.squares) + 1):
        name = f"square_{number}"
        named[name] = draw.one_of([color for color in colors if color != facts["goal_color"]])
        entities.append(_find("distractors", place_square, name, named[name]))
    return replace(scene, entities=tuple(entities), facts=facts | {"distractors": named})


def add_search(config: Config, scene: Scene, draw: Draws) -> Scene:
    """The first box stands near the robot's straight way to the object."""
    ranges, ball, room = config.variations.search, scene[BALL], scene.room_size
    count = draw.whole(*ranges.boxes)

    def place_box(number: int, start: Point, fixed: list[Entity]) -> Entity | None:
        edges = draw.between(*ranges.box_edge), draw.between(*ranges.box_edge)
        height, spread = draw.between(*ranges.box_height), 0.35 if number == 1 else 2.0
        x, y, _ = draw.one_of(_line(start, ball.position))
        spot = (x + draw.between(-spread, spread), y + draw.between(-spread, spread), height / 2)
        name = f"box_{number}"
        box = Entity(name, "box", (*edges, height), spot, _BOX_COLOR, draw.angle(), part_of=name)
        is_clear = (
            min(_from_walls(box, room), *map(box.gap_to, fixed)) >= _PASSAGE
            and box.distance_to(ball.position) >= _PICKING_ROOM
            and box.distance_to(start) >= _ROBOT_ROOM
            and min(box.distance_to(each.position) for each in scene.free) >= _LOOSE_ROOM
        )
        return box if is_clear else None

    def propose() -> Scene | None:
        start, fixed = (*_anywhere(room, draw), 0.0), [scene["table_top"]]
        if (
            ball.distance_to(start) < ranges.nearest_start
            or min(each.distance_to(start) for each in (*fixed, *scene.free)) < _ROBOT_ROOM
        ):
            return None
        for number in range(1, count + 1):
            tries = (place_box(number, start, fixed) for _ in range(20))
            box = next(filter(None, tries), None)
            if not box:
                return None
            fixed.append(box)
        yaw = draw.angle()
        moved = {"robot_start": start, "robot_start_yaw": yaw}
        found = replace(scene, robot_start=start, robot_start_yaw=yaw, facts=scene.facts | moved)
        return replace(found, entities=(*scene.entities, *fixed[1:]))

    return _find("search", propose)


def make_scene(
    config: Config, at: Placement, variation: Iterable[str], seed: int, layout: int
) -> Scene:
    draws = {name: Draws(name, seed, layout) for name in variation}
    for name, change in (("table", vary_table), ("objects", vary_object)):
        at = change(config, at, draws[name]) if name in draws else at
    scene = scene_from_placement(config.task, at)
    scene = replace(scene, facts=asdict(at)) if draws else scene
    for name, add in (("distractors", add_distractors), ("search", add_search)):
        scene = add(config, scene, draws[name]) if name in draws else scene
    return scene


def _draw_object(name: str, noun: str, ranges: ObjectRanges, draw: Draws) -> Entity:
    height, mass, yaw = draw.between(*ranges.size), draw.between(*ranges.mass), draw.angle()
    share = draw.between(*ranges.can_width)
    width = max(height * share, ranges.size[0]) if noun == "can" else height
    size, spot = (width, width, height), (0, 0, height / 2)
    return Entity(name, SHAPES[noun], size, spot, (0, 0, 0), yaw if noun == "cube" else 0.0, mass)


def _find[T](variation: str, propose: Callable[..., T | None], *arguments: object) -> T:
    for _ in range(_ATTEMPTS):
        if found := propose(*arguments):
            return found
    raise InputError(
        f"the variation {variation} finds no room in this scene; make task.room.size larger, or "
        f"the ranges under variations.{variation} smaller"
    )


def _anywhere(room: Point, draw: Draws) -> tuple[float, float]:
    x, y = (draw.between(-1, 1) * (edge / 2 - _ROBOT_ROOM) for edge in room[:2])
    return x, y


def _from_walls(entity: Entity, room: Point) -> float:
    return float((vector(room[:2]) / 2 - abs(entity.corners)).min())


def _line(start: Point, end: Point) -> list[Point]:
    (x, y, _), (to_x, to_y, _) = start, end
    return [(x + (to_x - x) * step / 20, y + (to_y - y) * step / 20, 0) for step in range(21)]
