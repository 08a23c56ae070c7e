"""The start of an episode, as a pure function of seed and layout."""

import math
import random
from dataclasses import asdict, dataclass

from t09_sim.scene.entities import Entity, Friction, Point, Scene
from t09_sim.scene.room import make_room, make_table, paint_square
from t09_sim.tasks.task_config import TaskConfig

BALL, GOAL = "ball", "goal"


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
    ball_radius: float
    ball_color: str
    robot_start: Point
    robot_start_yaw: float


def furnish(config: TaskConfig, at: Placement) -> Scene:
    table, ball, across = make_table(**dict(config.table)), config.ball, 2 * at.ball_radius
    grip = Friction(ball.friction, ball.spin_friction, ball.rolling_friction, ball.angular_damping)
    size, color = (across, across, across), config.colors[at.ball_color]
    entities = (
        *make_room(at.room_size, config.room.tile, shaded_by=table[0]),
        *table,
        paint_square(GOAL, at.goal_center, at.goal_edge, config.colors[at.goal_color]),
        Entity(BALL, "sphere", size, at.ball_start, color, mass=ball.mass, friction=grip),
    )
    return Scene(entities, BALL, GOAL, at.robot_start, at.robot_start_yaw, asdict(at))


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
