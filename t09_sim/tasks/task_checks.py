"""Whether a task's values make sense together: it fits its room, and it can be won."""

import math
from collections.abc import Iterator
from itertools import combinations, product

from t09_sim.common.plausibility import advise, find_crossed
from t09_sim.tasks.task_config import Layout, TaskConfig

_WALKER_RATE = 50  # Hz
_MOST_TILES = 2000  # along one wall
_ROBOT_RADIUS = 0.25  # m around the pelvis, with the arms at rest
_REACH = 0.8  # m over the table's edge, leaning
_LEAST_COLOR_DIFFERENCE = 0.05
_APPROACH_SAMPLES = 10  # to each side


def find_task_doubts(task: TaskConfig) -> Iterator[str]:
    """With these the robot still walks, so a run can be of use."""
    for name, least, why in (
        ("physics_rate", 150, "or the robot may never stand still"),
        ("action_rate", 25, "or a squat may not get down to the floor"),
    ):
        yield from advise(f"task.timing.{name}", getattr(task.timing, name), least, "Hz", why)


def find_task_problems(task: TaskConfig) -> Iterator[str]:
    """Each names its key. Later checks rely on earlier ones, so the first is the one to show."""
    if task.timing.control_rate != _WALKER_RATE:
        yield (
            f"task.timing.control_rate: must be {_WALKER_RATE} Hz, at which the walking policies "
            f"were trained, not {task.timing.control_rate}"
        )
    for (name, color), (other, its_color) in combinations(task.colors.items(), 2):
        if math.dist(color, its_color) < _LEAST_COLOR_DIFFERENCE:
            yield f"task.colors: {name} and {other} look the same; ball and square need two colours"
    yield from _check_room(task)
    yield from _check_judge(task)
    if not task.layouts:
        yield "task.layouts: the list is empty; an episode needs a layout"
    for index, layout in enumerate(task.layouts):
        key = f"task.layouts.{index}"
        for name, value in layout:
            if isinstance(value, tuple):
                yield from find_crossed(f"{key}.{name}", *value)
        yield from _check_goal(task, layout, key)
        yield from _check_start(task, layout, key)


def _check_room(task: TaskConfig) -> Iterator[str]:
    room, table = task.room, task.table
    if max(room.size[:2]) / room.tile > _MOST_TILES:
        yield (
            f"task.room.tile: tiles of {room.tile:g} m are too small for this task.room.size; "
            f"the limit is {_MOST_TILES} along a wall"
        )
    x, y = (abs(middle) + edge / 2 for middle, edge in zip(table.center, table.size, strict=True))
    if not _is_in_room(task, x, y, clearance=0):
        yield (
            f"task.table.center: a table of task.table.size {list(table.size)} at "
            f"{list(table.center)} is not inside {_describe_room(task)}"
        )
    if table.thickness >= table.height:
        yield f"task.table.thickness: must be less than task.table.height, {table.height:g} m"
    if table.leg > min(table.size) / 2:
        yield f"task.table.leg: legs of {table.leg:g} m do not fit under this task.table.size"
    if table.height + 2 * task.ball.radius >= room.size[2]:
        yield "task.table.height: a ball on the top does not fit under this task.room.size"
    if table.height <= task.ball.radius:
        yield "task.table.height: must be more than task.ball.radius, or the top counts as floor"


def _check_judge(task: TaskConfig) -> Iterator[str]:
    judge, radius = task.judge, task.ball.radius
    low, high = judge.rest_height_min, judge.rest_height_max
    if low >= high:
        yield f"task.judge.rest_height_min: {low:g} must be below rest_height_max, {high:g}"
    if not low < radius <= high:
        yield (
            f"task.judge.rest_height_{'min' if low >= radius else 'max'}: a resting ball's centre "
            f"is task.ball.radius, {radius:g} m, above the top, and so never between {low:g} and "
            f"{high:g} m. Leave both heights out, and they follow the ball"
        )
    for name, why in (
        ("lift_height", "a ball on the floor counts as lifted"),
        ("near_hand_distance", "the palm has to be inside the ball"),
    ):
        if getattr(judge, name) <= radius:
            yield f"task.judge.{name}: must be more than task.ball.radius, {radius:g} m, or {why}"
    chain = math.fsum(judge.milestone_points.values())
    if chain > judge.success_points:
        yield (
            f"task.judge.success_points: {judge.success_points:g} is less than the {chain:g} of "
            "milestone_points, so a failure could score more than a success"
        )


def _check_goal(task: TaskConfig, layout: Layout, key: str) -> Iterator[str]:
    depth, width = task.table.size
    table = f"the top, whose task.table.size is {list(task.table.size)}"
    if layout.goal_edge > min(depth, width):
        yield f"{key}.goal_edge: a square of {layout.goal_edge:g} m does not fit on {table}"
    if not 0 < layout.goal_inset[0] <= layout.goal_inset[1] < depth:
        yield f"{key}.goal_inset: {list(layout.goal_inset)} can put the square off {table}"
    if max(map(abs, layout.goal_y)) >= width / 2:
        yield f"{key}.goal_y: {list(layout.goal_y)} can put the square off {table}"
    inset, aside = _clip(depth / 2, layout.goal_inset), abs(_clip(0, layout.goal_y))
    if min(inset, depth - inset, width / 2 - aside) - layout.goal_edge / 2 > _REACH:
        yield f"{key}.goal_inset: no hand reaches over {_REACH:g} m from an edge of {table}"


def _check_start(task: TaskConfig, layout: Layout, key: str) -> Iterator[str]:
    """Tries the ends of each range, and the values between that are nearest to the table."""
    table, side = task.table, -1 if layout.mirrored else 1
    gaps = {*layout.ball_gap, _clip(-table.size[0] / 2, layout.ball_gap)}
    offsets = {*layout.ball_y, _clip(0, layout.ball_y)}
    widest = math.radians(task.start.approach_deg)
    angles = [
        widest * step / _APPROACH_SAMPLES
        for step in range(-_APPROACH_SAMPLES, _APPROACH_SAMPLES + 1)
    ]
    for gap, offset in product(gaps, offsets):
        x, y = table.center[0] - table.size[0] / 2 - gap, table.center[1] + side * offset
        if obstacle := _find_obstacle(task, x, y, task.ball.radius):
            yield f"{key}: with its ball_gap and ball_y, the ball can start {obstacle}"
        for distance, angle in product(layout.robot_distance, angles):
            start = x - distance * math.cos(angle), y - distance * math.sin(angle)
            if obstacle := _find_obstacle(task, *start, _ROBOT_RADIUS):
                yield (
                    f"{key}: with its robot_distance and task.start.approach_deg, the robot can "
                    f"start {obstacle}"
                )


def _find_obstacle(task: TaskConfig, x: float, y: float, radius: float) -> str:
    (table_x, table_y), (depth, width) = task.table.center, task.table.size
    place = f"at ({x:.2f}, {y:.2f})"
    if not _is_in_room(task, x, y, radius):
        return f"{place} from this task.table.center, which is not inside {_describe_room(task)}"
    if abs(x - table_x) < depth / 2 + radius and abs(y - table_y) < width / 2 + radius:
        return f"{place}, where the table stands"
    return ""


def _is_in_room(task: TaskConfig, x: float, y: float, clearance: float) -> bool:
    length, width, _ = task.room.size
    return max(abs(x) - length / 2, abs(y) - width / 2) + clearance < 1e-9


def _describe_room(task: TaskConfig) -> str:
    length, width, _ = task.room.size
    return f"the room, whose task.room.size is {length:g} x {width:g} m around (0, 0)"


def _clip(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
