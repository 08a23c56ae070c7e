"""The contents of `config/task.yaml`."""

import math
from typing import Annotated, Self

from pydantic import model_validator

from t09_sim.common.plausibility import sensible
from t09_sim.common.settings import (
    Count,
    NonNegative,
    Number,
    Pair,
    Positive,
    Settings,
    Timeout,
    known_keys,
)

RoomEdge = Annotated[Positive, sensible(1, 1000, "m", "for a room")]
RoomHeight = Annotated[Positive, sensible(1.4, 1000, "m", "for the robot to stand upright")]
Lever = Annotated[NonNegative, sensible(0, 1, "m", "for stable contacts")]
Brightness = Annotated[Number, sensible(0, 1, "", "as a share of full brightness")]
Spread = Annotated[NonNegative, sensible(0, 180, "degrees", "to each side")]
FromBall = Annotated[Number, sensible(0.3, 1000, "m", "for the feet to start clear of the ball")]
Near = Annotated[Positive, sensible(0.02, 1000, "m", "for the robot to get that near")]
Slow = Annotated[Positive, sensible(1e-5, math.inf, "", "since no ball is ever perfectly still")]


class Timing(Settings):
    """The rates of the simulation, and how long an episode may take."""

    action_rate: Annotated[Count, sensible(5, 50, "Hz", "for the controller to keep its balance")]
    control_rate: Count
    physics_rate: Annotated[
        Count, sensible(100, 10_000, "Hz", "for stable contacts at a bearable cost")
    ]
    final_duration: Annotated[
        Positive, sensible(0, 600, "s", "since all of it is simulated and stored")
    ]
    idle_timeout: Timeout
    episode_timeout: Timeout

    @model_validator(mode="after")
    def _rates_divide(self) -> Self:
        if self.physics_rate % self.control_rate or self.control_rate % self.action_rate:
            raise ValueError(
                f"physics_rate ({self.physics_rate}) must be a multiple of control_rate "
                f"({self.control_rate}), and that of action_rate ({self.action_rate})"
            )
        return self

    @property
    def final_steps(self) -> int:
        return max(1, round(self.final_duration * self.action_rate))


class BudgetLimits(Settings):
    """How many commands and action steps an agent has."""

    commands: Count
    steps: Count


class Room(Settings):
    """The room's length, width and height around the origin, and its floor tiles' edge."""

    size: tuple[RoomEdge, RoomEdge, RoomHeight]
    tile: Positive


class Table(Settings):
    """The fixed table; `height` is that of its top's surface."""

    center: Pair
    size: tuple[Positive, Positive]
    height: Annotated[Positive, sensible(0.05, 1.4, "m", "for a hand to reach the top")]
    thickness: Positive
    leg: Positive


class Ball(Settings):
    """The ball's size, mass and contact properties."""

    radius: Annotated[Positive, sensible(0.005, 0.2, "m", "for the hands to hold it")]
    mass: Annotated[
        Positive, sensible(0.001, 5, "kg", "for an arm to lift it, and stable contacts")
    ]
    friction: Annotated[
        Positive, sensible(0.01, 10, "", "for fingers to grip it, and stable contacts")
    ]
    spin_friction: Lever
    rolling_friction: Lever
    angular_damping: Annotated[NonNegative, sensible(0, 1000, "1/s", "for stable contacts")]


class Start(Settings):
    """How far the robot's start may be turned from the ideal one."""

    heading_error_deg: Spread
    approach_deg: Spread


class Layout(Settings):
    """The ranges from which a scene is drawn."""

    name: str
    mirrored: bool
    ball_gap: Pair
    ball_y: Pair
    robot_distance: tuple[FromBall, FromBall]
    goal_edge: Annotated[Positive, sensible(0.005, 1000, "m", "for a hand to hit the square")]
    goal_inset: Pair
    goal_y: Pair


class JudgeRules(Settings):
    """The thresholds and points of the milestones and of success."""

    near_ball_distance: Near
    near_hand_distance: Near
    lift_height: Annotated[Positive, sensible(0, 1.5, "m", "for a hand to reach")]
    standing_pelvis_height: Annotated[
        Positive, sensible(0, 0.76, "m", "since the pelvis is never higher")
    ]
    upright_tilt: Annotated[
        Positive, sensible(0.01, 3.2, "rad", "for a standing robot to count as upright")
    ]
    rest_height_min: Positive
    rest_height_max: Positive
    rest_speed: Slow
    rest_spin: Slow
    success_points: Positive
    milestone_points: dict[str, NonNegative]


class TaskConfig(Settings):
    """The world, the episodes and the rules."""

    timing: Timing
    budget: BudgetLimits
    gives_map: bool
    room: Room
    table: Table
    ball: Ball
    colors: dict[str, tuple[Brightness, Brightness, Brightness]]
    start: Start
    layouts: tuple[Layout, ...]
    judge: JudgeRules

    @classmethod
    def resolve(cls, changes: object = None, context: str = "", own: object = None) -> Self:
        """The defaults with `changes`. A rest height that is not given follows the ball's size."""
        task, standard = cls.from_defaults("task", changes, context, own), cls.from_defaults("task")
        if task.ball.radius == standard.ball.radius:
            return task
        judge_changes = known_keys(changes, cls.model_fields, "task").get("judge") or {}
        given = known_keys(judge_changes, JudgeRules.model_fields, "task.judge")
        scale = task.ball.radius / standard.ball.radius
        heights = {
            name: round(getattr(standard.judge, name) * scale, 9)
            for name in ("rest_height_min", "rest_height_max")
            if name not in given
        }
        return task.model_copy(update={"judge": task.judge.model_copy(update=heights)})
