"""The variations that move or add things, for any task that says what may vary."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.geometry import rotation_z, vector
from t09_sim.scene.entities import FLOOR, TRIM, WALL, Entity, Point, Shape
from t09_sim.scene.parts import as_point
from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.scene_checks import find_start_problems, place_robot
from t09_sim.tasks.variations import FOR_ANY_TASK, Draws

_ATTEMPTS, _SIZES_TRIED = 2000, 10
_WAY = 0.9  # m between two things, for the robot to pass
_STANDING_ROOM, _GRASPING_ROOM = 0.4, 0.08  # m
_OTHER_COLOR = 0.35  # apart, in red, green and blue
_SHAPES: tuple[Shape, ...] = ("sphere", "box", "cylinder")
_BOX_COLOR = (0.45, 0.42, 0.38)


@dataclass(frozen=True, kw_only=True)
class MayVary:
    """What the variations of these names may change in a task."""

    objects: Sequence[str] = ()  # free entities that get another size and mass
    table: str = ""  # one from `make_table`; all that is over it moves with it
    distractors: str = ""  # the fixed entity on which more things may lie, such as "floor"
    search: bool = False  # whether the robot may start anywhere, with boxes in the room
    language: Sequence[str] = ()  # other instructions; {name} stands for one of the scene's facts

    def __post_init__(self) -> None:
        for name in ("objects", "language"):
            one = getattr(self, name)
            if isinstance(one, str):
                object.__setattr__(self, name, (one,))

    @property
    def variations(self) -> tuple[str, ...]:
        return tuple(sorted([*FOR_ANY_TASK, *(name for name, it in vars(self).items() if it)]))


class Varier:
    """Applies them to one seed and layout. Raises InputError if the scene has no room for one."""

    def __init__(self, allowed: MayVary, config: Config, seed: int, layout: int) -> None:
        self._allowed, self._config, self._numbers = allowed, config, (seed, layout)

    def vary(self, scene: Scene, variation: Collection[str]) -> Scene:
        steps = {
            "objects": self._resize_objects,
            "table": self._move_table,
            "distractors": self._add_distractors,
            "search": self._lose_the_way,
        }
        for name, step in steps.items():
            if name in variation:
                scene = step(scene, Draws(name, *self._numbers))
        return scene

    def reword(self, scene: Scene) -> str:
        wording = Draws("language", *self._numbers).one_of(self._allowed.language)
        return wording.format_map(scene.facts)

    def _resize_objects(self, scene: Scene, draw: Draws) -> Scene:
        """By as much as T09's ranges differ from their middles, as far as there is room."""
        ranges = self._config.variations.objects
        for name in self._allowed.objects:
            thing = _find(name, scene.free)
            thing = replace(
                thing, mass=thing.mass * draw.between(*ranges.mass) / fmean(ranges.mass)
            )
            spot = (*thing.position[:2], thing.solids.heights(thing.pose)[0])
            factors = [draw.between(*ranges.size) / fmean(ranges.size) for _ in range(_SIZES_TRIED)]
            tried = (_with(scene, _scale(thing, factor).standing_on(spot)) for factor in factors)
            fitting = (each for each in tried if not any(find_start_problems(each)))
            scene = next(fitting, _with(scene, thing))
        return scene

    def _move_table(self, scene: Scene, draw: Draws) -> Scene:
        name = self._allowed.table
        top = _find(f"{name}_top", scene.entities)
        moving = [it for it in scene.entities if it.part_of == name or _is_over(it, top)]
        staying = [it for it in _list_obstacles(scene) if it not in moving]
        rise = draw.between(*self._config.variations.table.height) - top.surface[2]

        def propose() -> Entity | None:
            x, y = _draw_spot(scene, draw, _WAY + math.hypot(*top.size[:2]) / 2)
            moved = replace(top, position=(x, y, top.position[2] + rise), yaw=draw.angle())
            is_clear = all(moved.gap_to(each) >= _WAY for each in staying)
            return moved if is_clear and moved.distance_to(scene.robot_start) >= _WAY else None

        new_top = _keep_trying(propose, "table")
        entities = []
        for entity in scene.entities:
            if entity in moving:
                entity = _carry(entity, top, new_top)
            elif entity.name == FLOOR and entity.texture and entity.texture.shadow:
                shadow = (*new_top.position[:2], *new_top.size[:2], new_top.yaw)
                entity = replace(entity, texture=replace(entity.texture, shadow=shadow))
            entities.append(entity)
        (x, y, _), (to_x, to_y, _) = scene.robot_start, new_top.position
        return replace(scene, entities=entities, robot_start_yaw=math.atan2(to_y - y, to_x - x))

    def _add_distractors(self, scene: Scene, draw: Draws) -> Scene:
        name, ranges = self._allowed.distractors, self._config.variations
        fixed = [entity for entity in scene.entities if not entity.is_moving]
        support = _find(
            f"{name}_top" if any(it.name == f"{name}_top" for it in fixed) else name, fixed
        )
        used = [it.color for it in scene.entities if it.part_of not in (FLOOR, WALL, TRIM)]
        colors = [
            color
            for name, color in self._config.task.colors.items()
            if name not in str(scene.facts)  # an instruction can name any shade so
            and all(math.dist(color, each) > _OTHER_COLOR for each in used)
        ]
        for index in range(draw.whole(*ranges.distractors.objects)):
            size, mass = draw.between(*ranges.objects.size), draw.between(*ranges.objects.mass)
            look = draw.one_of(_SHAPES), (size, size, size), (0, 0, 0)
            thing = Entity(f"distractor_{index}", *look, draw.one_of(colors or [_BOX_COLOR]))
            placed = self._put_on(replace(thing, mass=mass), support, scene, draw)
            scene = replace(scene, entities=[*scene.entities, placed])
        return scene

    def _put_on(self, thing: Entity, support: Entity, scene: Scene, draw: Draws) -> Entity:
        level, farthest = support.surface[2], self._config.variations.distractors.distance[1]
        in_the_way = [it for it in _list_obstacles(scene) if it.surface[2] >= level]
        in_the_way = [it for it in in_the_way if it is not support]
        x, y, _ = scene.subject_start
        if support.outside_by((x, y)) > 0:
            x, y, _ = support.position

        def propose() -> Entity | None:
            spot = x + draw.between(-farthest, farthest), y + draw.between(-farthest, farthest)
            placed = replace(thing, position=(*spot, level + thing.size[2] / 2), yaw=draw.angle())
            is_borne = support.outside_by(spot) < -thing.size[0]
            is_clear = all(placed.gap_to(each) >= _GRASPING_ROOM for each in in_the_way)
            return placed if is_borne and is_clear and _robot_gap(scene, placed) > 0 else None

        return _keep_trying(propose, "distractors")

    def _lose_the_way(self, scene: Scene, draw: Draws) -> Scene:
        ranges = self._config.variations.search
        for index in range(draw.whole(*ranges.boxes)):
            box = self._place_box(f"obstacle_{index}", scene, draw)
            scene = replace(scene, entities=[*scene.entities, box])

        def propose() -> Scene | None:
            start = (*_draw_spot(scene, draw, _WAY), 0.0)
            moved = replace(scene, robot_start=start, robot_start_yaw=draw.angle())
            is_far = math.dist(start[:2], scene.subject_start[:2]) >= ranges.nearest_start
            gaps = (_robot_gap(moved, each) for each in _list_obstacles(scene))
            return moved if is_far and all(gap >= _STANDING_ROOM for gap in gaps) else None

        return _keep_trying(propose, "search")

    def _place_box(self, name: str, scene: Scene, draw: Draws) -> Entity:
        ranges = self._config.variations.search
        edges = draw.between(*ranges.box_edge), draw.between(*ranges.box_edge)
        height = draw.between(*ranges.box_height)

        def propose() -> Entity | None:
            center = (*_draw_spot(scene, draw, _WAY + math.hypot(*edges) / 2), height / 2)
            box = Entity(name, "box", (*edges, height), center, _BOX_COLOR, draw.angle())
            return box if all(box.gap_to(it) >= _WAY for it in _list_obstacles(scene)) else None

        return _keep_trying(propose, "search")


def _find(name: str, entities: Sequence[Entity]) -> Entity:
    by_name = {entity.name: entity for entity in entities}
    if name not in by_name:
        raise InputError(f"may_vary: {describe_unknown('entity', name, by_name)}")
    return by_name[name]


def _with(scene: Scene, changed: Entity) -> Scene:
    entities = [changed if each.name == changed.name else each for each in scene.entities]
    return replace(scene, entities=entities)


def _keep_trying[T](propose: Callable[[], T | None], variation: str) -> T:
    for _ in range(_ATTEMPTS):
        if found := propose():
            return found
    raise InputError(f"the scene has no room for the variation {variation}")


def _list_obstacles(scene: Scene) -> list[Entity]:
    return [each for each in scene.entities if each.part_of not in (FLOOR, WALL, TRIM)]


def _draw_spot(scene: Scene, draw: Draws, from_walls: float) -> tuple[float, float]:
    x, y = (max(edge / 2 - from_walls, 0) for edge in scene.room_size[:2])
    return draw.between(-x, x), draw.between(-y, y)


def _robot_gap(scene: Scene, entity: Entity) -> float:
    return min(part.gap_to(entity) for part in place_robot(scene))


def _is_over(entity: Entity, top: Entity) -> bool:
    is_room = entity.part_of in (FLOOR, WALL, TRIM)
    is_higher = entity.position[2] > top.position[2]
    return not is_room and is_higher and top.outside_by(entity.position) <= 0


def _carry(entity: Entity, top: Entity, new_top: Entity) -> Entity:
    """With the table's top. A leg grows to reach it."""
    turn, rise = new_top.yaw - top.yaw, new_top.position[2] - top.position[2]
    position = new_top.position + rotation_z(turn) @ (vector(entity.position) - top.position)
    size: Point = entity.size
    if entity.position[2] < top.position[2]:
        size = (*size[:2], size[2] + rise)
        position[2] = size[2] / 2
    return replace(entity, position=as_point(position), size=size, yaw=entity.yaw + turn)


def _scale(entity: Entity, factor: float) -> Entity:
    def scaled(values: Point) -> Point:
        return as_point(vector(values) * factor)

    parts = [replace(it, size=scaled(it.size), position=scaled(it.position)) for it in entity.parts]
    return replace(entity, size=scaled(entity.size), parts=tuple(parts))
