"""The start of an episode, as a pure function of seed and layout."""

import math
import random
from dataclasses import MISSING, dataclass, fields

from t09_sim.scene.entities import Entity, Friction, Point, Shape
from t09_sim.scene.room import make_room, make_table, paint_square
from t09_sim.scene.scene import Scene
from t09_sim.tasks.task_config import TaskConfig

BALL, GOAL = "ball", "goal"  # the object to pick, whatever its shape, and the square for it
SHAPES: dict[str, Shape] = {"ball": "sphere", "cube": "box", "can": "cylinder"}


@dataclass(frozen=True)
class Placement:
    """Where all starts, m and rad, as `protocol.json` and `t09_msgs/EpisodeSetup` have it."""

    room_size: Point
    table_center: Point  # the middle of the top's surface
    table_size: Point  # the last is the top's thickness
    goal_center: Point
    goal_edge: float
    goal_color: str
    ball_start: Point
    ball_radius: float  # half its height
    ball_color: str
    robot_start: Point
    robot_start_yaw: float
    # What only a variation changes. The last two are 0 for the configuration's own ball.
    table_yaw: float = 0.0
    ball_noun: str = "ball"
    ball_yaw: float = 0.0
    ball_width: float = 0.0
    ball_mass: float = 0.0


STANDARD_FACTS = [field.name for field in fields(Placement) if field.default is MISSING]


def scene_from_placement(config: TaskConfig, at: Placement) -> Scene:
    (*_, height), sizes = at.table_center, (config.table.thickness, config.table.leg)
    table = make_table(at.table_center, at.table_size, height, at.table_yaw, *sizes)
    ball, across, colors = config.ball, at.ball_width or 2 * at.ball_radius, config.colors
    grip = Friction(ball.friction, ball.spin_friction, ball.rolling_friction, ball.angular_damping)
    body = SHAPES[at.ball_noun], (across, across, 2 * at.ball_radius), at.ball_start
    entities = (
        *make_room(at.room_size, config.room.tile, shaded_by=table[0]),
        *table,
        paint_square(GOAL, at.goal_center, at.goal_edge, colors[at.goal_color], at.table_yaw),
        Entity(BALL, *body, colors[at.ball_color], at.ball_yaw, at.ball_mass or ball.mass, grip),
    )
    facts = {name: getattr(at, name) for name in STANDARD_FACTS}
    return Scene(entities, BALL, GOAL, at.robot_start, at.robot_start_yaw, facts)


def draw_placement(config: TaskConfig, seed: int, layout: int) -> Placement:
    ranges, table = config.layouts[layout], config.table
    # Of all generators, only Random.random() is promised to repeat in every later version.
    generator = random.Random(seed)

    def draw(low: float, high: float) -> float:
        return low + (high - low) * generator.random()

    side = -1.0 if ranges.mirrored else 1.0
    front = table.center[0] - table.size[0] / 2
    ball_x = front - draw(*ranges.ball_gap)
    ball_y = table.center[1] + side * draw(*ranges.ball_y)
    goal_x = front + draw(*ranges.goal_inset)
    goal_y = table.center[1] + side * draw(*ranges.goal_y)
    distance = draw(*ranges.robot_distance)
    approach = side * math.radians(config.start.approach_deg) * draw(-1, 1)
    miss = side * math.radians(config.start.heading_error_deg) * draw(-1, 1)
    robot_x = ball_x - distance * math.cos(approach)
    robot_y = ball_y - distance * math.sin(approach)
    colors = list(config.colors)
    ball_color = colors.pop(int(draw(0, len(colors))))
    goal_color = colors.pop(int(draw(0, len(colors))))
    return Placement(
        room_size=config.room.size,
        table_center=(*table.center, table.height),
        table_size=(*table.size, table.thickness),
        goal_center=(goal_x, goal_y, table.height),
        goal_edge=ranges.goal_edge,
        goal_color=goal_color,
        ball_start=(ball_x, ball_y, config.ball.radius),
        ball_radius=config.ball.radius,
        ball_color=ball_color,
        robot_start=(robot_x, robot_y, 0.0),
        robot_start_yaw=approach + miss,
    )
