"""The start of an episode, as a pure function of seed and layout."""

import math
import random

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.task.config import TaskConfig
from t09_sim.task.truth import Scene

MAX_SEED = 2**63 - 1  # what a ROS parameter holds


def check_seed_and_layout(config: TaskConfig, seed: int, layout: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED}, not {seed}")
    if not 0 <= layout < len(config.layouts):
        choices = [f"{index} ({each.name})" for index, each in enumerate(config.layouts)]
        raise InputError(describe_unknown("layout", layout, choices))


def make_scene(config: TaskConfig, seed: int, layout: int) -> Scene:
    check_seed_and_layout(config, seed, layout)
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
    colors = list(config.colors)
    ball_color = colors.pop(int(draw(0, len(colors))))
    goal_color = colors.pop(int(draw(0, len(colors))))
    return Scene(
        seed=seed,
        layout=layout,
        room_size=config.room.size,
        table_center=(*table.center, table.height),
        table_size=(*table.size, table.thickness),
        goal_center=(goal_x, goal_y, table.height),
        goal_edge=ranges.goal_edge,
        goal_color=goal_color,
        ball_start=(ball_x, ball_y, config.ball.radius),
        ball_radius=config.ball.radius,
        ball_color=ball_color,
        robot_start=(
            ball_x - distance * math.cos(approach),
            ball_y - distance * math.sin(approach),
            0.0,
        ),
        robot_start_yaw=approach + miss,
    )
