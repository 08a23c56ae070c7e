"""The contents of `config/task.yaml`."""

from typing import Self

from pydantic import model_validator

from t09_sim.common.settings import (
    Count,
    NonNegative,
    Pair,
    Positive,
    Settings,
    Timeout,
    Triple,
    known_keys,
)


class Timing(Settings):
    """The rates of the simulation, and how long an episode may take."""

    action_rate: Count
    control_rate: Count
    physics_rate: Count
    final_duration: Positive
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

    size: tuple[Positive, Positive, Positive]
    tile: Positive


class Table(Settings):
    """The fixed table; `height` is that of its top's surface."""

    center: Pair
    size: tuple[Positive, Positive]
    height: Positive
    thickness: Positive
    leg: Positive


class Ball(Settings):
    """The ball's size, mass and contact properties."""

    radius: Positive
    mass: Positive
    friction: Positive
    spin_friction: NonNegative
    rolling_friction: NonNegative
    angular_damping: NonNegative


class Start(Settings):
    """How far the robot's start may be turned from the ideal one."""

    heading_error_deg: NonNegative
    approach_deg: NonNegative


class Layout(Settings):
    """The ranges from which a scene is drawn."""

    name: str
    mirrored: bool
    ball_gap: Pair
    ball_y: Pair
    robot_distance: Pair
    goal_edge: Positive
    goal_inset: Pair
    goal_y: Pair


class JudgeRules(Settings):
    """The thresholds and points of the milestones and of success."""

    near_ball_distance: Positive
    near_hand_distance: Positive
    lift_height: Positive
    standing_pelvis_height: Positive
    upright_tilt: Positive
    rest_height_min: Positive
    rest_height_max: Positive
    rest_speed: Positive
    rest_spin: Positive
    success_points: Positive
    milestone_points: dict[str, NonNegative]


class TaskConfig(Settings):
    """The world, the episodes and the rules."""

    timing: Timing
    budget: BudgetLimits
    room: Room
    table: Table
    ball: Ball
    colors: dict[str, Triple]
    start: Start
    layouts: tuple[Layout, ...]
    judge: JudgeRules

    @classmethod
    def resolve(cls, changes: object = None) -> Self:
        """The defaults with `changes`. A rest height that is not given follows the ball's size."""
        task, standard = cls.from_defaults("task", changes), cls.from_defaults("task")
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
